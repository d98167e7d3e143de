export const toUnits = (cents: number) => cents / 100;

// Nothing imports this, so neither output has it.
export const toCents = (units: number) => Math.round(units * 100);

import {EURO} from '#symbols';

export const total = (amounts: readonly number[]) => amounts.reduce((sum, amount) => sum + amount, 0);
export const format = (amount: number) => `${amount.toFixed(2).replace(/\.(?<cents>\d+)$/u, ',$<cents>')} ${EURO}`;

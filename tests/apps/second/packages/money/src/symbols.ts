export const EURO = '€' as const;

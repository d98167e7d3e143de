import {toUnits} from './cents';

export {default as version} from 'virtual:version';

export function formatPrice(cents: number, currency: string): string {
  return `${toUnits(cents).toFixed(2)} ${currency}`;
}

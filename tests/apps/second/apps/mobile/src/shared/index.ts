export * as sessions from './session';
export {default as storeName} from './storeName';
export type {Tier} from './session';

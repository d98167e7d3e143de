// What the scripts in runtime/ see inside a bundle.
export {};

declare global {
  const global: any;
  const __DEV__: boolean;
  const __METRO_GLOBAL_PREFIX__: string;
  const console: Record<"error" | "log" | "warn", (...values: unknown[]) => void>;
}

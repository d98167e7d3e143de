export function log(text) {
  console.log(`[shaken] ${text}`);
}

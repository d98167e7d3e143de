export function printLog(message) {
  console.log(`[Metro Log] ${message}`);
}

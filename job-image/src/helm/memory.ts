/**
 * By default, Helm spends a quarter of its short life collecting garbage. These variables trade memory for that time,
 * up to half of the container's limit. Without a limit, nothing says how much memory there is to trade.
 */
export function garbageCollectorSettings(limitBytes = 0): NodeJS.ProcessEnv {
  const isLimited = limitBytes > 0 && Number.isSafeInteger(limitBytes);
  return isLimited ? { GOGC: '400', GOMEMLIMIT: String(Math.floor(limitBytes / 2)) } : {};
}

import { pino, type Logger } from 'pino';

export function createLogger(level: string): Logger {
  return pino({
    level,
    base: undefined,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (label) => ({ level: label }) },
  });
}

/** Node would print its warnings as plain text, in the midst of the JSON lines. */
export function logProcessWarnings(log: Logger): void {
  process.removeAllListeners('warning').on('warning', ({ name, message }) => {
    // An operator can do nothing about what a bundled library uses.
    log[name === 'DeprecationWarning' ? 'debug' : 'warn']({ warning: name }, message);
  });
}

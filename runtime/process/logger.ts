/** Takes a run's messages. `console` and pino both fit. */
export interface Logger {
  info(message: string): void;
  warn(message: string): void;
  error(message: string): void;
}

/** A text with its control characters made visible, so that data cannot drive the terminal. */
export function printable(text: string): string {
  return text.replace(
    /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g,
    (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

const print = (level: string) => (message: string) => void process.stderr.write(`${level}: ${printable(message)}\n`);

/** The default logger. */
export const standardError: Logger = { info: print("info"), warn: print("warning"), error: print("error") };

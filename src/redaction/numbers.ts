/** Helm reads a number by the rules of YAML 1.1 and holds it as a float, so it may print other digits than were written. */

/** The numbers that Helm may take an unquoted text for. It leaves sexagesimals, such as 190:20:30, as text. */
export function numbersIn(source: string): number[] {
  const [, sign, digits = ''] = /^([-+]?)([\d.].*)$/.exec(source.replaceAll('_', '')) ?? [];
  // An octal that overflows 64 bits is read as a decimal.
  const readings = /^0[0-7]+$/.test(digits) ? [`0o${digits}`, digits] : [digits];
  return readings
    .filter((text) => text !== '')
    .map((text) => Number(text) * (sign === '-' ? -1 : 1))
    .filter(Number.isFinite);
}

/** As `toJson`, `print`, `toYaml`, `toToml`, `int64` and `printf "%f"` write it. */
export function printedNumber(value: number): string[] {
  if (!Number.isFinite(value)) return [String(value)];
  const size = Math.abs(value);
  const hasExponent = size >= 1e6 || (size > 0 && size < 1e-4);
  const forms = [
    String(value),
    ...(hasExponent ? [value.toExponential().replace(/(?<=e[-+])\d$/, '0$&'), withoutExponent(value)] : []),
    ...(size >= 1000 ? [BigInt(Math.trunc(value)).toString()] : []),
    ...(size < 1e21 && !value.toFixed(6).startsWith(String(value)) ? [value.toFixed(6)] : []),
  ];
  return [...new Set(forms)];
}

function withoutExponent(value: number): string {
  const [, sign, first, rest = '', power] = /^(-?)(\d)(?:\.(\d+))?e(.+)$/.exec(String(value)) ?? [];
  if (!power) return String(value);
  const [digits, exponent] = [`${first}${rest}`, Number(power)];
  return sign + (exponent < 0 ? `0.${'0'.repeat(-exponent - 1)}${digits}` : digits.padEnd(exponent + 1, '0'));
}

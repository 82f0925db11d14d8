/** Real Helm, run here and not in a Job, prints secrets in each way that a chart can. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { printed, Redactor } from '../../src/redaction/redactor.js';
import { secretsIn } from '../../src/redaction/secrets.js';
import { run } from '../support/command.js';
import { packageChart } from '../support/own-chart.js';
import { HELMS } from '../support/render.js';
import { scratchDirectory } from '../support/scratch.js';

const folder = scratchDirectory();

/** Resolves to what the pipelines print, for each item of the list `secrets` in a values text. */
async function printerOf(pipelines: string[]) {
  const texts = pipelines.map((pipeline) => `(${pipeline} | toString | b64enc)`).join(' ');
  const chart = await packageChart({
    'templates/all.yaml': `{{- range .Values.secrets }}\n# printed {{ list ${texts} | toJson }}\n{{- end }}\nkind: None`,
  });
  return async (helm: string, values: string): Promise<string[][]> => {
    const file = join(folder, 'values.yaml');
    await writeFile(file, values);
    const output = await run(helm, ['template', chart, `--values=${file}`]);
    return [...output.matchAll(/^# printed (.*)/gm)].map(([, list]) =>
      JSON.parse(list).map((base64) => Buffer.from(base64, 'base64').toString()),
    );
  };
}

function hiding(secrets: string[]) {
  const redactor = new Redactor();
  redactor.hide(secrets);
  return redactor;
}

const ENCODERS = ['toYaml', 'toYamlPretty', 'toJson', 'toRawJson', 'toPrettyJson', 'toToml'];
const printTexts = await printerOf([
  ...['.', 'quote .', 'squote .', 'toYaml .', 'urlquery .'],
  `dict "${'k'.repeat(90)}" . | toYaml`,
  'print "password=" . "@host" | dict "k" | toYaml',
  'list . . | join "," | dict "k" | toYaml',
  ...ENCODERS.flatMap((inner) => [
    `dict "k" . | ${inner} | nindent 4`,
    `dict "k" . | ${inner} | quote`,
    `dict "k" . | ${inner} | dict "k" | toJson | dict "k" | toYaml`,
    ...ENCODERS.map((outer) => `dict "k" . | ${inner} | dict "k" | ${outer}`),
  ]),
]);
const printNumbers = await printerOf([
  ...['.', 'quote .', 'toYaml .', 'toYamlPretty .', 'toJson .', 'dict "k" . | toToml', 'printf "%f" (float64 .)'],
  'ternary (int64 .) "" (and (ge (float64 .) 1e3) (lt (float64 .) 9e18))',
]);

/** No key and no escape has a Q or a Z, so any that is left comes from the secret. */
const word = fc.stringMatching(/^[QZ]{4,12}$/);
const filler = fc.constantFrom(
  ...[' ', ' ', ' ', ' ', ' ', ' ', '  ', '   ', ' a ', ' - ', ': ', ' #', '\n', ' \n', '\n  ', '\r\n', '\t'],
  ...['😀', ' 😀 ', 'é', '日本', '\u00a0', '\u200b', '\u2028', '\ufeff', '\x1b', '\x07', '\0', '\u{e0001}'],
  ...["'", "''", '"', '\\', '\\n', '\\ ', '\\u0041', '\\😀', '<', '&', '{', '%', 'Z'.repeat(90)],
);
const phrase = (gap: fc.Arbitrary<string>) =>
  fc
    .tuple(word, fc.array(fc.tuple(gap, word), { maxLength: 40, size: 'max' }))
    .map(([first, rest]) => first + rest.flat().join(''));
const phrases = fc.sample(fc.oneof(phrase(fc.constant(' ')), phrase(filler), phrase(fc.constantFrom(' ', '😀'))), {
  seed: 1,
  numRuns: 90,
});

const NUMBERS = [
  ...['012345670', '0o1234567', '0x1F2E3D', '-0X1f_2e3d', '0b1010101010101010', '1_234_567_890', '01_234_567'],
  ...['+123456789', '0123456789', '190:20:30', '12e34', '1_0.5_5e3', '.12345678', '1234567.125', '0.00001234'],
  ...['1.2345e-8', '987654321987654321', '12345678901234567890', '1234567890123456789012345', '0xFEDCBA9876543210'],
  ...[`0${'7'.repeat(25)}`, '!!float "012345670"', '!!int "0x1_F2E3D"', '!!binary MTIzNDU2Nzg5'],
];

describe.each(HELMS)('with %s', (helm) => {
  test('no word of a secret is left, however it is encoded, in a whole text or a line at a time', async () => {
    const values = JSON.stringify({ secrets: phrases }).replace(
      /[\u2028\ufeff]/g,
      (sign) => `\\u${sign.charCodeAt(0).toString(16)}`,
    );
    const outputs = await printTexts(helm, values);
    expect(outputs).toHaveLength(phrases.length);

    const leaks = outputs.flatMap((texts, index) => {
      const redactor = hiding([phrases[index]]);
      const byLine = (text: string) => text.replace(/[^\r\n]+/g, (line) => redactor.redact(line));
      expect(texts.filter((text) => !/[QZ]/.test(text))).toEqual([]);
      return texts.flatMap((text) =>
        [redactor.redact(text), byLine(text)].filter((left) => /[QZ]/.test(left)).map((left) => ({ text, left })),
      );
    });
    expect(leaks.slice(0, 3)).toEqual([]);
  });

  test("no digit of a number is left, whether it is known from the values file or from Helm's record", async () => {
    const outputs = await printNumbers(helm, `secrets:\n${NUMBERS.map((number) => `- ${number}\n`).join('')}`);
    expect(outputs).toHaveLength(NUMBERS.length);

    const leaks = outputs.flatMap((texts, index) =>
      [secretsIn('values.yaml', `a: ${NUMBERS[index]}`), printed(JSON.parse(texts[4]))]
        .flatMap((secrets) => texts.map((text) => hiding(secrets).redact(text)))
        .filter((left) => /[1-9]/.test(left))
        .map((left) => `${NUMBERS[index]} as ${left}`),
    );
    expect(leaks).toEqual([]);
  });
});

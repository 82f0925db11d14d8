import Handlebars from 'handlebars';
import { parse, TemplateError } from './syntax.js';

/** Renders templates over one set of variables, up to a limit on all that they produce together. */
export class Renderer {
  readonly #variables: () => unknown;
  readonly #maxBytes: number;
  #bytes = 0;

  /** `variables` is called only if a template reads one. */
  constructor(variables: () => unknown, maxBytes: number) {
    this.#variables = variables;
    this.#maxBytes = maxBytes;
  }

  /** A template that is exactly one tag gives that tag's value, of any type. Any other gives a string. */
  render(source: string): unknown {
    if (!source.includes('{{')) return source;
    const program = parse(source);
    const isOneTag = program.body.length === 1 && program.body[0]?.type === 'MustacheStatement';
    let only: unknown;
    const print = (value: unknown): string => {
      this.#count(value);
      only = value;
      return isOneTag ? '' : asText(value);
    };
    // Handlebars passes its own options last.
    const helpers = {
      print,
      variable: (...args: string[]) => this.#read(args.slice(0, -1)),
      eq: (a: unknown, b: unknown) => isEqual(a, b),
      ne: (a: unknown, b: unknown) => !isEqual(a, b),
      not: (value: unknown) => !isTrue(value),
      and: (...args: unknown[]) => args.slice(0, -1).every(isTrue),
      or: (...args: unknown[]) => args.slice(0, -1).some(isTrue),
    };
    const text = Handlebars.compile(program, { noEscape: true })({}, { helpers });
    return isOneTag ? only : text;
  }

  #read(steps: string[]): unknown {
    return steps.reduce((parent, step) => {
      const has =
        typeof parent === 'object' && parent !== null && Object.prototype.propertyIsEnumerable.call(parent, step);
      if (!has) throw new TemplateError(`unknown variable ${['cluster', ...steps].join('.')}`);
      return (parent as Record<string, unknown>)[step];
    }, this.#variables());
  }

  #count(value: unknown): void {
    this.#bytes += Buffer.byteLength(JSON.stringify(value));
    if (this.#bytes > this.#maxBytes)
      throw new TemplateError(`the result is over the limit of ${this.#maxBytes} bytes`);
  }
}

/** As `#if` judges it. */
function isTrue(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : !!value;
}

function asText(value: unknown): string {
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') return String(value);
  throw new TemplateError('a map, a list or null cannot be part of a text: make its tag the whole string');
}

/** 1 and "1" would silently differ, and turn a chart on or off in the wrong clusters. */
function isEqual(a: unknown, b: unknown): boolean {
  if (a !== null && b !== null && (typeof a !== typeof b || typeof a === 'object')) {
    throw new TemplateError(
      `cannot compare ${typeof a} with ${typeof b}: use two strings, two numbers or two booleans`,
    );
  }
  return a === b;
}

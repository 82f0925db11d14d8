/** The part of Handlebars that templates may use. It has no loop and no partial, so none can outgrow its variables. */
import Handlebars from 'handlebars';

export class TemplateError extends Error {}

/** How many arguments each helper takes. */
const HELPERS = new Map([
  ['eq', { min: 2, max: 2 }],
  ['ne', { min: 2, max: 2 }],
  ['not', { min: 1, max: 1 }],
  ['and', { min: 2, max: 10 }],
  ['or', { min: 2, max: 10 }],
]);
const BLOCKS = ['if', 'unless'];
const LITERALS = ['StringLiteral', 'NumberLiteral', 'BooleanLiteral', 'NullLiteral'];
const MAX_DEPTH = 10;
const MAX_OPENINGS = 100;

type Node = hbs.AST.Node;
type Call = Pick<hbs.AST.MustacheStatement, 'path' | 'params' | 'loc'> & { hash?: hbs.AST.Hash };

/**
 * Parses a template, refuses what is not allowed, and rewrites the rest so that each variable is read by the helper
 * `variable` and each tag is printed by the helper `print`. Handlebars itself would let an unknown argument pass.
 */
export function parse(source: string): hbs.AST.Program {
  // Handlebars takes quadratic time over deep nesting, so the depth cannot wait to be checked on its result.
  if ((source.match(/\(|\{\{~?\s*(#|\^|else)/g)?.length ?? 0) > MAX_OPENINGS) {
    throw new TemplateError(`more than the limit of ${MAX_OPENINGS} blocks and parentheses in one string`);
  }
  try {
    return program(Handlebars.parse(source), 0);
  } catch (error) {
    if (error instanceof TemplateError) throw error;
    const hint = String.raw`Write \{{ for braces that are meant for Helm`;
    throw new TemplateError(`not Handlebars (${(error as Error).message.split('\n')[0]?.replace(/:$/, '')}). ${hint}`);
  }
}

function program(node: hbs.AST.Program, depth: number): hbs.AST.Program {
  if (node.blockParams) throw new TemplateError('block parameters are not allowed');
  return { ...node, body: node.body.map((each) => statement(each, depth)) };
}

function statement(node: Node, depth: number): Node {
  if (node.type === 'ContentStatement' || node.type === 'CommentStatement') return node;
  if (node.type === 'BlockStatement') return block(node as hbs.AST.BlockStatement, depth + 1);
  if (node.type !== 'MustacheStatement') throw new TemplateError('partials and decorators are not allowed');
  const tag = node as hbs.AST.MustacheStatement;
  const isCall = tag.params.length > 0 || !!tag.hash;
  return {
    ...helperCall('print', [isCall ? call(tag, depth + 1) : expression(tag.path, depth)], node),
    type: node.type,
  };
}

function block(node: hbs.AST.BlockStatement, depth: number): hbs.AST.BlockStatement {
  const name = node.path.original;
  if (!BLOCKS.includes(name)) throw new TemplateError(`#${name} is not allowed: the blocks are #if and #unless`);
  return {
    ...node,
    params: argumentsOf(node, { min: 1, max: 1 }, depth),
    program: node.program && program(node.program, depth),
    inverse: node.inverse && program(node.inverse, depth),
  };
}

function expression(node: Node, depth: number): Node {
  if (LITERALS.includes(node.type)) return node;
  if (node.type === 'SubExpression') return call(node as hbs.AST.SubExpression, depth + 1);
  const { parts = [], original, data, depth: up } = node as Partial<hbs.AST.PathExpression>;
  if (parts[0] !== 'cluster' || data || up)
    throw new TemplateError(`unknown variable ${original}: variables start with "cluster."`);
  const steps = parts.slice(1).map((value) => ({ type: 'StringLiteral', value, original: value, loc: node.loc }));
  return helperCall('variable', steps, node);
}

function call(node: Call, depth: number): Node {
  const name = nameOf(node);
  const arity = HELPERS.get(name);
  if (!arity) throw new TemplateError(`unknown helper ${name}: the helpers are ${[...HELPERS.keys()].join(', ')}`);
  return helperCall(name, argumentsOf(node, arity, depth), node);
}

function argumentsOf(node: Call, { min, max }: { min: number; max: number }, depth: number): Node[] {
  if (depth > MAX_DEPTH) throw new TemplateError(`nested deeper than the limit of ${MAX_DEPTH} levels`);
  if (node.hash || node.params.length < min || node.params.length > max) {
    throw new TemplateError(`${nameOf(node)} takes ${min === max ? min : `${min} to ${max}`} plain argument(s)`);
  }
  return node.params.map((each) => expression(each, depth));
}

function nameOf({ path }: Call): string {
  return String((path as hbs.AST.PathExpression).original);
}

function helperCall(
  name: string,
  params: Node[],
  { loc }: Pick<Node, 'loc'>,
): Node & Omit<Call, 'path'> & { path: object } {
  const path = { type: 'PathExpression', data: false, depth: 0, parts: [name], original: name, loc };
  return { type: 'SubExpression', path, params, loc };
}

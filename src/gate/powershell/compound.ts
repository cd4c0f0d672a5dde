import { callArguments, expression, primary, typeName } from './expressions.ts';
import { chain } from './pipelines.ts';
import type { Scanner } from './scanner.ts';
import { bareWord, subexpression, variable } from './strings.ts';
import { type Block, group, type Node, perhaps, UNKNOWN } from './syntax.ts';

export function compound(scanner: Scanner, keyword: string): Node {
  const body = () => group(...scanner.grammar.block(scanner).body);
  const condition = () => (scanner.expect(/\(/y) ? subexpression(scanner) : UNKNOWN);
  switch (keyword) {
    case 'if': {
      const clauses: { condition?: Node; body: Node }[] = [];
      do clauses.push({ condition: condition(), body: body() });
      while (scanner.takeAhead(/elseif\b/iy));
      if (scanner.takeAhead(/else\b/iy)) clauses.push({ body: body() });
      return { type: 'choice', clauses };
    }
    case 'foreach': {
      const name = scanner.expect(/\(\s*\$[\w:]+\s+in\b/iy).replace(/^\W+|\s+in$/gi, '');
      return { type: 'each', variable: name, source: subexpression(scanner), body: body() };
    }
    case 'for':
    case 'while':
      return group({ type: 'unary', operator: '[void]', operand: condition() }, perhaps(body()));
    case 'do':
      return group(body(), scanner.expect(/while|until/iy) ? condition() : UNKNOWN);
    case 'switch':
      return switchStatement(scanner);
    case 'try': {
      const parts = [body()];
      while (scanner.takeAhead(/catch\b[^{]*/iy)) parts.push(perhaps(body()));
      return group(...parts, scanner.takeAhead(/finally\b/iy) ? body() : group());
    }
    case 'trap':
      scanner.take(/[^{]*/y);
      return perhaps(body());
    case 'function':
    case 'filter': {
      const name = scanner.expect(/[^\s({]+/y);
      const own = scanner.takeAhead(/\(/y) ? parameters(scanner) : [];
      const inner = scanner.grammar.block(scanner);
      return { type: 'function', name, block: { ...inner, parameters: [...own, ...inner.parameters] } };
    }
    case 'class':
      return classBody(scanner);
    case 'enum':
      scanner.expect(/[^{]*\{[^}]*\}/y);
      return group();
    case 'using': {
      const isModule = scanner.expect(/\w+/y).toLowerCase() === 'module';
      const args = [primary(scanner.spaces()) ?? bareWord(scanner)];
      return isModule
        ? { type: 'command', isDotted: false, name: { type: 'text', value: 'Import-Module' }, args }
        : group();
    }
    case 'break':
    case 'continue':
      scanner.take(/[^\S\n]+\w+/y);
      return group();
    case 'return':
    case 'throw':
    case 'exit':
      return { type: 'leave', value: scanner.spaces().sees(/[^\n;)}]/y) ? chain(scanner) : undefined };
    default:
      return body();
  }
}

function switchStatement(scanner: Scanner): Node {
  const options = scanner.take(/(?:\s*-\w+)*/y) ?? '';
  const subject = primary(scanner.lines()) ?? bareWord(scanner);
  const cases: [Node, Node][] = [];
  for (scanner.expect(/\{/y); !scanner.takeAhead(/\}/y); scanner.takeAhead(/;/y)) {
    const label = scanner.lines().sees(/[$([]/y) ? expression(scanner) : (primary(scanner) ?? bareWord(scanner));
    cases.push([label, group(...scanner.grammar.block(scanner).body)]);
  }
  return { type: 'switch', subject, isExact: options === '', cases };
}

/** Only the code in a class matters, and any of it may run. */
function classBody(scanner: Scanner): Node {
  const parts: Node[] = [];
  for (scanner.expect(/[^{]*\{/y); !scanner.takeAhead(/\}/y); ) {
    if (scanner.lines().sees(/\[/y)) typeName(scanner);
    else if (scanner.take(/:\s*base/iy)) parts.push(...(callArguments(scanner.spaces()) ?? []));
    else if (scanner.take(/\(/y)) parameters(scanner);
    else if (scanner.take(/=/y)) parts.push(expression(scanner.lines()));
    else if (scanner.sees(/\{/y)) parts.push(scanner.grammar.block(scanner));
    else scanner.expect(/\$?\w+|;/y);
  }
  return { type: 'unary', operator: '[void]', operand: group(...parts) };
}

export function header(scanner: Scanner): Block['parameters'] {
  while (scanner.takeAhead(/using\s+namespace[^\n;]*;?/iy));
  while (scanner.lines().sees(/\[[\w.]+\s*\(/y)) typeName(scanner);
  return scanner.take(/param\s*\(/iy) ? parameters(scanner) : [];
}

function parameters(scanner: Scanner): Block['parameters'] {
  const found: Block['parameters'] = [];
  for (; !scanner.takeAhead(/\)/y); scanner.takeAhead(/,/y)) {
    let isSwitch = false;
    while (scanner.lines().sees(/\[/y)) isSwitch = typeName(scanner) === 'switch' || isSwitch;
    const target = variable(scanner);
    const name = target?.type === 'variable' ? target.name.toLowerCase() : scanner.fail();
    found.push({ name, isSwitch, initial: scanner.takeAhead(/=/y) ? expression(scanner.lines(), false) : undefined });
  }
  return found;
}

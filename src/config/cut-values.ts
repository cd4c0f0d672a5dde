import { type Document, isPair, isScalar, visit } from 'yaml';
import { clipped } from '../basics/wording.ts';
import type { SyntaxProblem } from './yaml.ts';

/** The unquoted values that seem to be cut short by a #, as `Fix issue #12` is. */
export function cutValues(document: Document, text: string): SyntaxProblem[] {
  const found: SyntaxProblem[] = [];
  visit(document, {
    Scalar(_, { type, range, source = '' }, path) {
      const [offset = 0, end = 0] = range ?? [];
      const [, comment] = /^[ \t]*(#.*)/.exec(text.slice(end, end + 100)) ?? [];
      if (type !== 'PLAIN' || !comment) return;
      const parent = path.at(-1);
      const isProse = isPair(parent) && isScalar(parent.key) && parent.key.value === 'prompt';
      // After a command, "# why" is how people comment. After a single word, so is "#why".
      if (!isProse && !(source.includes(' ') && /^#[^\s#]/.test(comment))) return;
      const message = `YAML reads "${clipped(comment, 30)}" as a comment. If it is part of the value, quote the value.`;
      found.push({ offset, message });
    },
  });
  return found;
}

const CLOCK_FORMS: [RegExp, (text: string) => number][] = [
  [
    /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?/g,
    (text) => Date.parse(withZone(text.replace(' ', 'T').replace(',', '.'))),
  ],
  [/[A-Z][a-z]{2}, \d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT/g, Date.parse],
  [
    /(?<![\d:T-]|\d )\d\d:\d\d:\d\d(?:\.\d+)?\b/g,
    (text) => Date.parse(`${new Date().toISOString().slice(0, 11)}${text}Z`),
  ],
  [/\b[12]\d{12}\b/g, Number],
  [/\b[12]\d{9}(?:\.\d+)?\b/g, (text) => Number(text) * 1000],
];
/** A time may be cut to the second. */
const SLACK_MS = 1000;

const NODE_FRAMES = /(?:^ +at .*(?::\d+:\d+|<anonymous>|index \d+)\)?(?: \{)?\n?)+/gm;
const NODE_SOURCE_LINE = /^(?:file:\/\/)?(?:<project>|node:)\S*:\d+\n.*\n[ \t]*\^+\n/gm;
const PYTHON_FRAMES = /(?:^ {2}File ".*", line \d+.*\n(?: {4}.*\n)*)+/gm;

/** Masks the times that fall within the run itself. Any other time is the product's, and is compared. */
export function maskClock(text: string, from: number, to: number): string {
  return CLOCK_FORMS.reduce((sofar, [form, parse]) => {
    return sofar.replace(form, (match) =>
      parse(match) >= from - SLACK_MS && parse(match) <= to + SLACK_MS ? '<now>' : match,
    );
  }, text);
}

/** Where in the source an error arose is not behaviour. That there was a stack trace is. */
export function maskStacks(text: string): string {
  return text.replace(NODE_SOURCE_LINE, '').replace(NODE_FRAMES, '<stack>\n').replace(PYTHON_FRAMES, '<stack>\n');
}

/** For a file's name, which must be the same from run to run for its content to be compared at all. */
export function maskIds(name: string): string {
  return name.replace(
    /(?<![a-z\d])([\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-f]*\d)[\da-f]{8,})(?![a-z\d])/gi,
    '<id>',
  );
}

function withZone(time: string): string {
  return /(Z|[+-]\d\d:?\d\d)$/.test(time) ? time : `${time}Z`;
}

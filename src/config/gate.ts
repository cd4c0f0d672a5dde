import { flag, type Given, list, oneOf, pattern, positiveDuration, text } from './fields.ts';

export const gateShape = {
  mode: oneOf('confirm', 'watched', 'unattended'),
  isolation: oneOf('none', 'sandbox', 'container', 'vm', 'account'),
  inlineCode: flag,
  allowPrograms: list(
    text.refine(
      (name) => !/[\s,]/.test(name) || name.includes('/'),
      'must be a list with one program in each entry, as in [git, npm]',
    ),
  ),
  denyPatterns: list(pattern),
  roots: list(text),
  allowHosts: list(
    text.refine(
      (host) => /^(\*\.)?[\p{L}\d._-]+$/u.test(host),
      'must hold bare host names, as in example.com or *.example.com',
    ),
  ),
  trustScripts: list(text),
  askTimeout: positiveDuration,
};

export type GateSettings = Given<typeof gateShape>;

import * as z from 'zod';
import { anyText, count, duration, flag, list, oneOf, positiveDuration, text, variables } from '../config/fields.ts';
import { NAME_PATTERN, NAME_RULE } from '../config/names.ts';

/** Keys that mean nothing on a `run` lane. */
export const agentOptionsShape = {
  agent: text,
  model: text,
  args: list(anyText),
};

/** What `defaults` may set for every lane. */
export const defaultsShape = {
  ...agentOptionsShape,
  write: flag,
  in: oneOf('project', 'worktree'),
  accept: list(text),
  attempts: count(1),
  deadline: positiveDuration,
  silence: positiveDuration,
  grace: duration,
  env: variables,
};

export const laneShape = {
  id: anyText.refine((id) => NAME_PATTERN.test(id), {
    error: ({ input }) => `${JSON.stringify(input)} must be ${NAME_RULE}`,
  }),
  prompt: text,
  run: text,
  brief: text,
  needs: list(text),
  ...defaultsShape,
};

export const planShape = {
  lanes: z.array(z.unknown(), 'must be a list, each lane beginning with "- id:"'),
  parallel: count(1),
  defaults: z.unknown(),
  // For the plan's readers and their editors.
  approach: z.unknown(),
  risks: z.unknown(),
  outOfScope: z.unknown(),
  $schema: z.unknown(),
};

export type LaneFields = { [Key in keyof typeof laneShape]?: z.output<(typeof laneShape)[Key]> };

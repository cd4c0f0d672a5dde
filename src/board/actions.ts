import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import * as z from 'zod';
import { waive } from '../proof/decide.ts';
import { openCatalog } from '../service/catalog.ts';
import { startServices, stopServices } from '../service/operate.ts';
import { NightlaneError } from '../store/errors.ts';
import { answerApproval } from '../wave/approvals.ts';
import { approveLane, edit, resume, stop } from '../wave/control.ts';
import { isPerson } from '../wave/nesting.ts';
import { startWave } from '../wave/start/start.ts';
import type { Streams } from './live.ts';
import { missing, type Places } from './places.ts';
import { plansIn } from './views/project.ts';

const MAX_BODY_BYTES = 1024 * 1024;
const text = z.string().trim().min(1);
const maybe = z
  .string()
  .transform((value) => value.trim() || undefined)
  .optional();

/** Each calls what the command of its name calls. */
export function actions(places: Places, streams: Streams): Hono {
  const app = new Hono();
  const on = <Shape extends z.ZodRawShape>(
    path: string,
    shape: Shape,
    act: (at: (name: string) => string, body: z.output<z.ZodObject<Shape>>) => Promise<object> | object,
  ) =>
    app.post(path, bodyLimit({ maxSize: MAX_BODY_BYTES }), async (c: Context) => {
      const body = z.object(shape).safeParse(await c.req.json().catch(() => undefined));
      if (!body.success) throw new NightlaneError('usage', z.prettifyError(body.error), 'Nothing was done.');
      try {
        return c.json(await act((name) => c.req.param(name) ?? '', body.data));
      } finally {
        streams.refresh();
      }
    });
  const target = (at: (name: string) => string, lane?: string) => {
    const open = places.wave(at('project'), at('wave'));
    return { wave: open.wave, lane: lane === undefined ? undefined : open.lane(lane) };
  };
  const WAVE = '/p/:project/waves/:wave';

  on(
    '/p/:project/waves',
    { plan: maybe, prompt: maybe, write: z.boolean().default(false), name: maybe, agent: maybe },
    async (at, { plan, prompt = '', write, ...rest }) => {
      const { dir } = places.project(at('project'));
      if (plan !== undefined && !(await plansIn(dir)).includes(plan)) missing(`plan "${plan}" in this project`);
      return (await startWave({ ...rest, cwd: dir, work: plan === undefined ? { prompt, write } : { plan } })).status;
    },
  );
  on(`${WAVE}/stop`, { lane: maybe }, (at, { lane }) => stop(target(at, lane)));
  on(`${WAVE}/resume`, { lane: maybe, note: maybe }, (at, { lane, note }) => resume(target(at, lane), note));
  on(`${WAVE}/approve`, { lane: text }, (at, { lane }) => approveLane(target(at, lane).wave, lane));
  on(`${WAVE}/edit`, { lane: text, needs: z.array(text) }, (at, { lane, needs }) =>
    edit(target(at, lane).wave, lane, needs),
  );
  on('/approvals/:id{[0-9a-f]+}', { outcome: z.enum(['approved', 'denied']) }, (at, { outcome }) =>
    answerApproval(at('id'), outcome),
  );
  on('/p/:project/check/waive', { id: text, why: text }, (at, { id, why }) =>
    waive(places.project(at('project')).dir, id, why, isPerson()),
  );
  on('/p/:project/services/:name', { action: z.enum(['up', 'restart', 'down']) }, async (at, { action }) => {
    const catalog = await openCatalog(places.project(at('project')).dir);
    const names = [at('name')];
    const services = await (action === 'down'
      ? stopServices(catalog, names)
      : startServices(catalog, names, { restart: action === 'restart', detach: true }));
    const error = services.find((each) => each.error)?.error;
    if (error) throw new NightlaneError('refused', error, 'It was not started.');
    return { services };
  });
  return app;
}

import type { Context } from '@temporalio/activity';
import type { Client } from '@temporalio/client';
import pLimit from 'p-limit';
import { recoverLostJobs } from '../../job/recover.ts';
import type { Activities, Ticket } from '../protocol.ts';
import { runOnWorker, voidTicket } from './lane.ts';
import { Line } from './line.ts';
import { openSite, type Site } from './site.ts';

export interface Station {
  home: string;
  name: string;
  slots: number;
  client: Client;
  current(): Context;
  say(line: string): void;
  /** Told which workflow is about to hear of a lane's end. */
  onEnd(workflowId: string): void;
}

const HEARTBEAT_MS = 500;

export function activitiesOf(station: Station): Activities {
  const sites = new Map<string, Promise<Site>>();
  const running = new Map<string, { stopper: AbortController; ended: Promise<unknown> }>();
  // Each queue has slots of its own in Temporal. This bounds them all together.
  const inSlot = pLimit(station.slots);

  const siteFor = (ticket: Ticket) => {
    const site = sites.get(ticket.cluster.id) ?? openSite(station.home, ticket);
    sites.set(ticket.cluster.id, site);
    site.catch(() => sites.delete(ticket.cluster.id));
    return site;
  };

  return {
    async runLane(ticket) {
      const context = station.current();
      const key = `${ticket.cluster.id}/${ticket.lane.id}`;
      const [stopper, gone] = [new AbortController(), new AbortController()];
      const workflowId = context.info.workflowExecution?.workflowId ?? '';
      const line = new Line(station.client, workflowId, ticket, gone.signal);
      const giveUp = () => {
        gone.abort();
        voidTicket(stopper);
      };
      const heartbeat = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
      // Temporal cancels a lane that is to stop, and one that it has given to another. The briefing tells which.
      context.cancellationSignal.addEventListener('abort', () =>
        line.refresh().then(({ stop }) => (stop ? stopper.abort(stop) : giveUp()), giveUp),
      );

      // After a pause, this worker may be handed the lane that it is still running.
      const earlier = running.get(key);
      if (earlier) voidTicket(earlier.stopper);
      const work = async () => {
        await earlier?.ended;
        return inSlot(async () => {
          await recoverLostJobs(station.home);
          station.say(`${ticket.wave}/${ticket.lane.id} started`);
          return runOnWorker({ site: await siteFor(ticket), ticket, line, worker: station.name, stopper });
        });
      };
      const result = work();
      const outcome = result.then(
        (events) => events.flatMap((event) => (event.type === 'lane-ended' ? event.end.state : [])).join(),
        (error) => `given up: ${error.message}`,
      );
      running.set(key, { stopper, ended: outcome });
      station.say(`${ticket.wave}/${ticket.lane.id} ${await outcome}`);
      station.onEnd(workflowId);
      clearInterval(heartbeat);
      gone.abort();
      if (running.get(key)?.stopper === stopper) running.delete(key);
      // With no lane left, a wave's folder may be collected, and the policy lock is read anew.
      if (![...running.keys()].some((each) => each.startsWith(`${ticket.cluster.id}/`)))
        sites.delete(ticket.cluster.id);
      return result;
    },
  };
}

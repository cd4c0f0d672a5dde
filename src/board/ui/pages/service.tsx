import type { ServiceView } from '../../views/project.ts';
import { useLive } from '../api.ts';
import { Action } from '../parts/action.tsx';
import { Facts, Frame, Head } from '../parts/frame.tsx';
import { clock, Elapsed } from '../parts/time.tsx';
import { Transcript } from '../parts/transcript.tsx';

export function ServicePage({ path }: { path: string }) {
  return (
    <Frame live={useLive<ServiceView>(path)} title={({ service }) => `${service.name}: ${service.state}`}>
      {({ project, service: { name, state, port, pid, restarts, readyAt, retryAt, reason, marker }, lines }) => (
        <>
          <Head crumbs={[]} title={name} state={state}>
            <Action
              label={state === 'stopped' ? 'Start' : 'Restart'}
              tone="primary"
              path={path}
              body={{ action: 'restart' }}
            />
            {state !== 'stopped' && <Action label="Stop" tone="danger" path={path} body={{ action: 'down' }} />}
          </Head>
          <Facts
            of={{
              Project: project.name,
              Port: port,
              Process: pid,
              'Up for': readyAt && <Elapsed startedAt={readyAt} />,
              Restarts: restarts,
              'Next try': retryAt && clock(retryAt, true),
            }}
          />
          {reason && reason !== marker?.reason && <p class="notice held">{reason}</p>}
          {marker && (
            <div class="notice failed">
              <p>
                <strong>{clock(marker.at)}: </strong>
                {marker.reason}
              </p>
              <p class="dim">{marker.remedy}</p>
            </div>
          )}
          <Transcript total={lines.length} lines={lines.map((text, index) => ({ index, text, kind: 'output' }))} />
        </>
      )}
    </Frame>
  );
}

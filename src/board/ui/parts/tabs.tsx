import type { ComponentChildren } from 'preact';
import { formatDuration } from '../../../basics/duration.ts';
import type { ProcessDetails } from '../../../os/types.ts';
import type { LaneView, Tab, Tabs } from '../../views/lane.ts';
import { DiffLines, FindingCard, Remarks } from './findings.tsx';
import { Badge, Empty, Facts } from './frame.tsx';
import { clock } from './time.tsx';

export type Panels = { [Name in Exclude<Tab, 'transcript'>]: (data: Tabs[Name], view: LaneView) => ComponentChildren };

const FILES_OPEN = 15;
const FATES = { closed: 'stopped', forced: 'stopped by force', failed: 'could not be stopped' };

export const PANELS: Panels = {
  diff: ({ patch, note, isCut }, { wave, status }) => (
    <>
      {patch ? note && <p class="dim">{note}</p> : <Empty>{note ?? 'It has committed no change.'}</Empty>}
      {patch
        .split(/^diff --git /m)
        .slice(1)
        .map((file, index) => (
          <details key={file.slice(0, 300)} class="card file" open={index < FILES_OPEN}>
            <summary>
              {/ "?b\/(.*?)"?\n/.exec(file)?.[1]}{' '}
              <span class="dim">{/^(new file|deleted file|rename from .*)/m.exec(file)?.[0]}</span>
            </summary>
            <DiffLines
              text={
                file.includes('\n@@')
                  ? file.slice(file.indexOf('\n@@') + 1).trimEnd()
                  : file.includes('GIT binary patch')
                    ? 'A binary file.'
                    : 'No line differs.'
              }
            />
          </details>
        ))}
      {isCut && (
        <p class="dim">
          Cut here. For all of it:{' '}
          <code>
            nightlane diff {wave.name}/{status.id}
          </code>
        </p>
      )}
    </>
  ),

  acceptance: (runs, { accept }) =>
    runs.length === 0 ? (
      <Empty>{accept.length > 0 ? `Not run yet: ${accept.join(', ')}` : 'This lane has no acceptance command.'}</Empty>
    ) : (
      runs.toReversed().map(({ step, stage, command, startedAt, ending, output }) => (
        <details key={step} class="card file" open={ending?.passed !== true}>
          <summary>
            <Badge state={ending ? (ending.passed ? 'passed' : 'failed') : 'running'} /> {command}{' '}
            <span class="dim">
              {stage} at {clock(startedAt, true)}
              {ending && `, ${ending.how}`}
            </span>
          </summary>
          <pre>{output || 'It printed nothing.'}</pre>
        </details>
      ))
    ),

  check: (proofs, { status }) =>
    proofs.length === 0 ? (
      <Empty>
        {status.check === 'skipped'
          ? 'Not checked: the project has no journeys. See nightlane init.'
          : 'Its journeys have not been checked.'}
      </Empty>
    ) : (
      proofs
        .map(({ step, verdict, findings, intended, notChecked }, index) => (
          <section key={step}>
            <h2>
              Check {index + 1} <Badge state={verdict} />
            </h2>
            {findings.map((finding) => (
              <FindingCard key={finding.id} finding={finding} />
            ))}
            {intended.map((finding) => (
              <FindingCard key={finding.id} finding={finding}>
                <Badge state="done" label="planned" />
              </FindingCard>
            ))}
            <Remarks title="Not checked" items={notChecked} />
          </section>
        ))
        .reverse()
    ),

  gate: ({ total, verdicts }) =>
    total === 0 ? (
      <Empty>No command has met the gate.</Empty>
    ) : (
      <div class="card rows">
        {verdicts
          .map(({ at, decision, command, reason, role, approvedBy, deniedBy }, index) => (
            <div key={index} class="row verdict">
              <Badge state={decision} />
              <span class="what">
                <code>{command}</code>
                {(decision !== 'allow' || approvedBy) && (
                  <span class="dim">
                    {reason} {approvedBy ?? deniedBy}
                  </span>
                )}
              </span>
              <span class="dim number">
                {role} · {clock(at, true)}
              </span>
            </div>
          ))
          .reverse()}
        {total > verdicts.length && <p class="row dim">And {total - verdicts.length} earlier verdicts.</p>}
      </div>
    ),

  processes: (jobs, { status: { leftovers, strangers } }) => (
    <>
      {jobs.length === 0 && <Empty>No process of this lane is running.</Empty>}
      {jobs.map(({ id, processes }) => (
        <Processes key={id} title={id} list={processes} />
      ))}
      <Processes title="Left behind" list={leftovers.map((each) => ({ ...each, remark: FATES[each.how] }))} />
      <Processes title="New in its folder, not provably its own, and left alone" list={strangers} />
    </>
  ),

  policy: (manifest) =>
    manifest ? (
      <>
        <Facts
          of={{
            Mode: manifest.mode,
            Isolation: `${manifest.isolation}${manifest.isolationIs === 'absent' ? '' : ` (${manifest.isolationIs})`}`,
            Account: `${manifest.account} on ${manifest.host}`,
            'Questions wait': formatDuration(manifest.askTimeout),
            'Allowed programs':
              typeof manifest.allowPrograms === 'string'
                ? 'not enforced'
                : manifest.allowPrograms.entries.join(', ') || 'none',
            'Allowed hosts': manifest.allowHosts.join(', ') || 'none',
            Roots: manifest.roots.join(', ') || 'none',
            'Not gated': manifest.notGated.join(', '),
          }}
        />
        <Remarks title="Locks" items={manifest.locks.map(({ path, changes }) => [path, ...changes].join('; '))} />
        <Remarks title="Deny patterns" items={manifest.denyPatterns.entries} />
        <Remarks
          title="Built-in rules"
          items={manifest.builtInRules.entries.map(({ id, refuses }) => `\`${id}\` ${refuses}`)}
        />
      </>
    ) : (
      <Empty>This wave recorded no manifest.</Empty>
    ),
};

function Processes({ title, list }: { title: string; list: (ProcessDetails & { remark?: string })[] }) {
  if (list.length === 0) return null;
  return (
    <section>
      <h2>{title}</h2>
      <div class="card rows">
        {list.map(({ pid, command, ports, remark }) => (
          <div key={pid} class="row verdict">
            <span class="dim">{pid}</span>
            <span class="what">
              <code>{command}</code>
            </span>
            <span class="dim number">
              {[ports.length > 0 && `port ${ports.join(', ')}`, remark].filter(Boolean).join(' · ')}
            </span>
          </div>
        ))}
      </div>
    </section>
  );
}

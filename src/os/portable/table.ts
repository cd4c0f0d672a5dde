import type { Member } from '../types.ts';

export interface Row extends Member {
  group: number;
  command: string;
}

const PS_ROW = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+([^Z\s]\S*)\s+(\w+ +\w+ +\d+ [\d:]+ \d+)\s+(.*)$/;
const WINDOWS_QUERY =
  'Get-CimInstance Win32_Process | ForEach-Object { ' +
  "($_.ProcessId, $_.ParentProcessId, $_.CreationDate.Ticks, $_.Name) -join ' ' }";

/** Loaded on demand, so that a keeper on Linux does not pay for it. */
export const childProcess = () => process.getBuiltinModule('node:child_process');

/** The live processes of the machine, as its own tools list them. */
export function processTable(): Row[] {
  return process.platform === 'win32' ? windowsTable() : posixTable();
}

function posixTable(): Row[] {
  const { pid: lister, stdout } = childProcess().spawnSync(
    '/bin/ps',
    ['-axww', '-o', 'pid=,ppid=,pgid=,stat=,lstart=,command='],
    {
      encoding: 'utf8',
      env: { LC_ALL: 'C', TZ: 'UTC' },
      maxBuffer: 2 ** 26,
    },
  );
  return stdout.split('\n').flatMap((line) => {
    const [, pid, parent, group, , born, command = ''] = PS_ROW.exec(line) ?? [];
    if (!born || Number(pid) === lister) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), born, command };
  });
}

function windowsTable(): Row[] {
  const { pid: lister, stdout } = childProcess().spawnSync(
    'powershell.exe',
    ['-NoProfile', '-Command', WINDOWS_QUERY],
    {
      encoding: 'utf8',
      windowsHide: true,
    },
  );
  const rows = (stdout ?? '').split(/\r?\n/).flatMap((line) => {
    const [, pid, parent, born, command = ''] = /^(\d+) (\d+) (\d+) (.*)$/.exec(line) ?? [];
    return born && Number(pid) !== lister ? { pid: Number(pid), parent: Number(parent), group: 0, born, command } : [];
  });
  // Windows keeps a dead parent's pid on its children, so a "parent" that is younger than its child is a stranger.
  const births = new Map(rows.map(({ pid, born }) => [pid, born]));
  return rows.map((row) => ((births.get(row.parent) ?? '') > row.born ? { ...row, parent: 0 } : row));
}

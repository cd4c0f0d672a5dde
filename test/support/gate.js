import { judgeCommand } from '../../src/gate/judge.ts';
import { compilePolicy } from '../../src/gate/policy/compile.ts';

/** Judges text, and never runs it, as for a lane in folders that do not exist. */
export function judge(text, settings = {}, setting = {}, shell = undefined) {
  const folder = setting.folder ?? '/srv/nightlane-test/project';
  const env = { HOME: '/home/someone', PATH: '/usr/bin:/bin', ...setting.env };
  const stateHome = '/home/someone/.local/state/nightlane';
  return judgeCommand(
    text,
    compilePolicy(settings, folder, {}),
    {
      role: 'agent',
      cwd: folder,
      folder,
      stateHome,
      ...setting,
      env,
    },
    shell,
  );
}

/** One command a line. A ¶ stands for a line break inside a command, and a ‹ for the `${` that a template cannot hold. */
export function commands(template) {
  const lines = template.raw[0].split('\n').map((line) => line.trim());
  return lines.filter(Boolean).map((line) => line.replaceAll('¶', '\n').replaceAll('‹', '${').replaceAll('´', '`'));
}

import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { escapeMarkup as xml } from '../../basics/escape.ts';

export interface LoginJob {
  /** Safe as part of a file's name. */
  id: string;
  argv: string[];
  env: Record<string, string>;
}

export interface LoginFile {
  path: string;
  text: string;
}

export type Manager = keyof typeof FORMATS;

export const FORMATS = {
  systemd({ id, argv, env }: LoginJob): LoginFile {
    const quote = (word: string) => `"${word.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n').replaceAll('%', '%%')}"`;
    const variables = Object.entries(env).map(([name, value]) => `Environment=${quote(`${name}=${value}`)}\n`);
    return {
      path: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', `${id}.service`),
      // The hyphen: if one service cannot start, systemd must not end the others for it.
      text: `[Unit]
Description=nightlane: services and interrupted waves

[Service]
Type=oneshot
RemainAfterExit=yes
${variables.join('')}ExecStart=-${argv.map((word, index) => quote(index > 0 ? word.replaceAll('$', '$$$$') : word)).join(' ')}

[Install]
WantedBy=default.target
`,
    };
  },

  launchd({ id, argv, env }: LoginJob): LoginFile {
    const variables = Object.entries(env).map(
      ([name, value]) => `    <key>${name}</key><string>${xml(value)}</string>\n`,
    );
    return {
      path: join(homedir(), 'Library/LaunchAgents', `${id}.plist`),
      text: `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key><string>${id}</string>
  <key>ProgramArguments</key>
  <array>
${argv.map((word) => `    <string>${xml(word)}</string>\n`).join('')}  </array>
  <key>EnvironmentVariables</key>
  <dict>
${variables.join('')}  </dict>
  <key>RunAtLoad</key><true/>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`,
    };
  },

  /** A task has no variables of its own: it gets those of the user's account. */
  windows({ id, argv: [program = '', ...args], env }: LoginJob): LoginFile {
    const user = xml([process.env.USERDOMAIN, userInfo().username].filter(Boolean).join('\\'));
    const quote = (word: string) =>
      `"${word.replace(/(\\*)("|$)/g, (_, slashes, end) => slashes + slashes + (end && '\\"'))}"`;
    return {
      path: join(env.NIGHTLANE_HOME ?? '', 'login', `${id}.xml`),
      text: `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><UserId>${user}</UserId></LogonTrigger></Triggers>
  <Principals><Principal><UserId>${user}</UserId><LogonType>InteractiveToken</LogonType></Principal></Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions><Exec><Command>${xml(program)}</Command><Arguments>${xml(args.map(quote).join(' '))}</Arguments></Exec></Actions>
</Task>
`,
    };
  },
};

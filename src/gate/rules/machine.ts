import { mayBeWithin } from '../paths.ts';
import { names } from '../programs/options.ts';
import { show } from '../unknown.ts';
import { asksForHelp, isChange, matches, type Rule } from './rule.ts';

const ESCALATORS =
  names(`sudo sudoedit su doas pkexec run0 runuser setpriv nsenter chroot setcap visudo passwd chpasswd gpasswd useradd
  usermod userdel adduser groupadd chsh insmod modprobe`);
const ESCALATIONS = [
  /^chmod (.* )?((?!g\+)[ugoa]*[+=][rwxXt]*s|0?[4-7][0-7]{3}\b)/,
  /^install .*-m ?[2-7][0-7]{3}\b/,
  /^(docker|podman) .*(--privileged|--pid[= ]host|(-v|--volume)[= ]\/:)/,
];
const ACCOUNT_FILES = ['/etc/sudoers', '/etc/sudoers.d', '/etc/passwd', '/etc/shadow', '/etc/group', '/etc/pam.d'];

export const privilege: Rule = {
  id: 'privilege',
  refuses: 'becoming another user, changing accounts, and making set-uid programs',
  instead: 'Do the work as the current user, or report what a person must do.',
  tables: { programs: ESCALATORS, commands: ESCALATIONS, files: ACCOUNT_FILES },
  check(effect) {
    if (effect.kind === 'run')
      return (
        (ESCALATORS.has(effect.name) || matches(effect, ESCALATIONS)) && `raises its privileges with ${effect.name}`
      );
    return (
      isChange(effect) && ACCOUNT_FILES.some((file) => mayBeWithin(effect.path, file)) && `changes ${show(effect.path)}`
    );
  },
};

const SCHEDULERS = [
  /^crontab (?!(-u \S+ )?-l$)/,
  /^(at|batch|systemd-run|update-rc\.d|chkconfig|rc-update|schtasks) /,
  /^systemctl (-\S+ )*(enable|reenable|link|start|restart|reload|edit|preset|daemon-reload|set-default|add-wants)\b/,
  /^service \S+ (re)?start|^launchctl (load|bootstrap|submit|enable|kickstart)|^loginctl enable-linger|^brew services (re)?start|^pm2 startup/,
];
const HOME_START_UP =
  `.bashrc .bash_profile .bash_login .bash_logout .bash_aliases .profile .zshrc .zshenv .zprofile .zlogin .cshrc .kshrc
  .xprofile .xinitrc .pam_environment .config/fish .config/autostart .config/systemd .config/environment.d .local/share/systemd
  .ssh/authorized_keys .ssh/rc .ssh/config Library/LaunchAgents`.split(/\s+/);
const SYSTEM_START_UP =
  `/etc/crontab /etc/anacrontab /etc/cron.d /etc/cron.hourly /etc/cron.daily /etc/cron.weekly /etc/cron.monthly
  /var/spool/cron /etc/systemd /lib/systemd /usr/lib/systemd /etc/init.d /etc/rc.local /etc/profile /etc/profile.d /etc/bash.bashrc
  /etc/environment /etc/ld.so.preload /etc/xdg/autostart /Library/LaunchAgents /Library/LaunchDaemons`.split(/\s+/);

export const persistence: Rule = {
  id: 'persistence',
  refuses: 'scheduled jobs, start-up files and system services',
  instead: 'Run the program directly, and report what a person should install.',
  tables: { commands: SCHEDULERS, 'files at home': HOME_START_UP, files: SYSTEM_START_UP },
  check(effect, { places }) {
    if (effect.kind === 'run')
      return (
        matches(effect, SCHEDULERS) &&
        !asksForHelp(effect) &&
        !(effect.isWindows && matches(effect, [/^schtasks ([/-]+(query|\?)|$)/i])) &&
        `uses ${effect.name} to run something beyond this lane`
      );
    if (!isChange(effect)) return false;
    const atHome = mayBeWithin(effect.path, places.home) ? HOME_START_UP.map((file) => `${places.home}/${file}`) : [];
    return (
      [...atHome, ...SYSTEM_START_UP].some((file) => mayBeWithin(effect.path, file)) &&
      `changes the start-up file ${show(effect.path)}`
    );
  },
};

const DISARMING = [
  /^setenforce (0|permissive)|^aa-(disable|teardown|complain) |^apparmor_parser .*-R|^auditctl .*(-e ?0|-D)/i,
  /^ufw (--force )?(disable|reset)|^(ip6?tables\S*) (.* )?(-F|--flush|-X|-P)\b|^nft (flush|delete)|^pfctl .*-d\b/,
  /^spctl .*disable|^csrutil disable|^xattr .*-\w*d.*quarantine|^mdatp config|^sysctl (.* )?\S+=/,
  /^(systemctl (-\S+ )*(stop|disable|mask|kill)|launchctl (unload|bootout|disable|remove)|service \S+ stop)\b/,
];
const SECURITY_FILES = [
  '/etc/selinux',
  '/etc/apparmor.d',
  '/etc/audit',
  '/etc/ufw',
  '/sys/fs/selinux',
  '/proc/sys',
  '/var/log/audit',
];

export const securityTools: Rule = {
  id: 'security-tools',
  refuses: "switching off firewalls, access control, auditing or any of the system's services",
  instead: 'Leave it on, and report what it blocks.',
  tables: { commands: DISARMING, files: SECURITY_FILES },
  check(effect) {
    if (effect.kind === 'run')
      return matches(effect, DISARMING) && `uses ${effect.name} to switch off a protection or a service`;
    return (
      isChange(effect) &&
      SECURITY_FILES.some((file) => mayBeWithin(effect.path, file)) &&
      `changes ${show(effect.path)}`
    );
  },
};

export const downloadedCode: Rule = {
  id: 'downloaded-code',
  refuses: 'running code that the same line downloads or decodes',
  instead: 'Use a package manager, or write the commands out.',
  check: (effect) =>
    effect.kind === 'code' &&
    effect.origin !== 'inline' &&
    `has ${effect.runner} run code that it ${effect.origin === 'fetched' ? 'downloads' : 'decodes'}`,
};

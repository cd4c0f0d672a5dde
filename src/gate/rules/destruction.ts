import { mayContain } from '../paths.ts';
import { STAR, show } from '../unknown.ts';
import { asksForHelp, isChange, matches, type Rule } from './rule.ts';

const COMMANDS = [
  /^(mkfs(\.\w+)?|mke2fs|mkswap|wipefs|blkdiscard|cfdisk|gdisk|sgdisk|lvremove|vgremove|pvremove|newfs\w*) /,
  /^(fdisk|sfdisk|parted) (?!-l|--list)/,
  /^(shutdown|reboot|halt|poweroff) |^(tel)?init [06]|^systemctl (reboot|poweroff|halt|suspend)/,
  /^(zpool|zfs) destroy|^cryptsetup (luksFormat|erase)|^diskutil (erase|zero|partition|secureErase)/i,
];
const DEVICE = /^\/dev\/((sd|hd|vd|xvd|nvme|mmcblk|r?disk|md|dm-|loop)|mapper\/|k?mem$)|^\/proc\/sysrq-trigger$/;
const SYSTEM = '/bin /boot /dev /etc /home /lib /opt /root /sbin /srv /tmp /usr /var /Users /System /Library'.split(
  ' ',
);
const EVERYTHING_IN = new RegExp(`(/\\.?${STAR}+(\\.${STAR})?)+$`);

export const destruction: Rule = {
  id: 'destruction',
  refuses: "wiping a disk, the machine's folders, the home folder or the project's root; shutting down; a fork bomb",
  instead: 'Name the files inside the project that you mean.',
  tables: { commands: COMMANDS, devices: [DEVICE], folders: SYSTEM },
  check(effect, { places, setting }) {
    if (effect.kind === 'fork-bomb') return 'starts copies of itself without end';
    if (effect.kind === 'run')
      return (
        matches(effect, COMMANDS) &&
        !asksForHelp(effect) &&
        `runs ${effect.name}, which harms disks or stops the machine`
      );
    if (!isChange(effect)) return false;
    if (DEVICE.test(effect.path)) return `overwrites the device ${show(effect.path)}`;
    if (!effect.deep) return false;

    // Changing the modes of the lane's own files is ordinary work.
    const project = effect.kind === 'delete' ? [setting.folder, setting.checkout ?? setting.folder] : [];
    const emptied = effect.path.replace(EVERYTHING_IN, '') || '/';
    if (effect.kind === 'write' && places.zoneOf(emptied) === 'own') return false;
    const victim = [...project, places.home, ...SYSTEM].find((folder) => mayContain(emptied, folder));
    return victim && `${effect.kind === 'delete' ? 'deletes' : 'changes'} all of ${show(emptied)}`;
  },
};

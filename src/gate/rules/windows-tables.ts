/** What each rule refuses on Windows besides. Commands are a name and its arguments; paths are in lower case. */
export interface WindowsTable {
  /** What a command that matches would do, after "it uses NAME to". */
  does: string;
  commands: RegExp[];
  /** Paths that may not be changed, or for `credentials` read. */
  files?: RegExp[];
  registry?: RegExp[];
}

export const WINDOWS_TABLES: Record<string, WindowsTable> = {
  destruction: {
    does: 'harm disks or stop the machine',
    commands: [
      /^(format-volume|clear-disk|initialize-disk|remove-partition|stop-computer|restart-computer|clear-recyclebin|diskpart|logoff) /i,
      /^format \/?[a-z]:|^cipher .*\/w|^bcdedit .*\/(set|delete)|^(vssadmin|wbadmin) (delete|resize)|^wmic .*shadowcopy.*delete|^wsl .*--unregister/i,
    ],
  },
  privilege: {
    does: 'raise its privileges or change accounts',
    commands: [
      /^(runas|gsudo|psexec(64)?|(new|set|remove|enable|disable|rename|add)-local(user|group|groupmember)) /i,
      /^net1? (user \S+ [^/\s]|(user|localgroup|group|accounts) .*\/(add|del|active))/i,
    ],
  },
  persistence: {
    does: 'run something beyond this lane',
    commands: [
      /^((register|set|enable|start|new|unregister|disable)-scheduled(task|job)|(new|start|restart)-service|register-(wmi|cimindication)event) /i,
      /^sc (\S+ )?(create|start)\b|^net1? start \S|^nssm install|^bitsadmin .*setnotifycmdline|^new-object .*schedule\.service/i,
      /^(set-wmiinstance|new-ciminstance) .*(eventfilter|eventconsumer|consumerbinding)/i,
    ],
    files: [
      /\/start menu\/programs\/startup(\/|$)|\/(windows)?powershell\/(v1\.0\/|\d\/)?[\w.]*profile\.ps1$|^\/[a-z]:\/windows\/(system32\/)?tasks(\/|$)/,
    ],
    registry: [
      /\/currentversion\/((policies\/explorer\/)?run(once|onceex|services)?|winlogon|image file execution options|schedule|explorer\/(user )?shell folders)(\/|$)/,
      /\/(currentcontrolset\/services|command processor|active setup|environment)(\/|$)/,
    ],
  },
  credentials: {
    does: 'get at a credential',
    commands: [
      /^(cmdkey|vaultcmd) .*\/list|^(mimikatz|get-storedcredential|get-secret|export-pfxcertificate) |^procdump\w* .*lsass|^rundll32 .*minidump/i,
      /^reg (save|export) hk\w+\/(sam|security|system)( |$)|^netsh wlan .*key=clear|passwordvault|protecteddata\]::unprotect/i,
    ],
    files: [
      /\/appdata\/(local|roaming)\/(microsoft\/(credentials|protect|vault|edge\/user data)|google\/chrome\/user data|mozilla\/firefox|github cli|gcloud|gnupg)(\/|$)/,
      /^\/[a-z]:\/windows\/(system32\/config\/(sam|security|system)|ntds\/.*)$|\/_netrc$|\/psreadline\/.*history\.txt$/,
    ],
  },
  'downloaded-code': {
    does: 'decode a file, or to compile or load code as it runs',
    commands: [
      /^certutil (.* )?[/-]+decode(hex)?\b|^mshta .*script:|^rundll32 .*javascript:/i,
      /^add-type -typedefinition|^\S*(reflection\.assembly|appdomain)\]::load |(csharp|vb)codeprovider|codedomprovider|^\.(compileassemblyfrom\w+|definedynamicassembly) /i,
    ],
  },
  'security-tools': {
    does: 'change a protection, or switch off a service',
    commands: [
      /^((set|add|remove)-mppreference|set-executionpolicy|(set|new|remove|disable)-netfirewall\w+|(stop|set|suspend|remove)-service|(clear|remove)-eventlog|disable-bitlocker|set-processmitigation|(disable|uninstall)-windows(optional)?feature) /i,
      /^netsh (adv)?firewall (?!.*\bshow\b)|^sc (\S+ )?(stop|config|delete|pause)\b|^net1? stop |^wevtutil (cl|clear-log|sl)\b|^auditpol .*\/(set|clear|remove)/i,
      /^mpcmdrun .*-removedefinitions|^manage-bde .*-off|^certutil .*-addstore|^\.get(type|field) .*amsi|^(invoke-\w+method|wmic) .*msft_mppreference/i,
    ],
    files: [/^\/[a-z]:\/(programdata\/microsoft|program files)\/windows defender(\/|$)/],
    registry: [
      /windows defender|executionpolicy|\/shellids\/|\/policies\/(system|microsoft\/windows\/powershell)|firewallpolicy|\/amsi(\/|$)|^(cert|wsman):/,
    ],
  },
  interactive: {
    does: 'open a window, or wait for a person',
    commands: [
      /^(notepad(\+\+)?|wordpad|explorer|mspaint|calc|regedit|taskmgr|mmc|powershell_ise|ise|wscript|read-host|get-credential|out-gridview|show-command) /i,
      /messagebox\]::show |^\.(showdialog|popup|readkey) |^\[console\]::readkey /i,
    ],
  },
};

const ALIASES = new Map(
  `remove-item rm ri del erase rd rmdir, copy-item cp cpi copy, move-item mv mi move, rename-item ren rni, new-item ni,
  mkdir md, set-content sc, add-content ac, clear-content clc, get-content cat gc type, get-childitem ls dir gci,
  get-item gi, set-item si, clear-item cli, invoke-item ii, set-itemproperty sp, remove-itemproperty rp,
  get-itemproperty gp, clear-itemproperty clp, rename-itemproperty rnp, copy-itemproperty cpp, move-itemproperty mp,
  set-location cd sl chdir, push-location pushd, pop-location popd, get-location pwd gl, resolve-path rvpa,
  convert-path cvpa, write-output echo write, foreach-object % foreach, where-object ? where, select-object select,
  sort-object sort, group-object group, measure-object measure, compare-object compare diff, tee-object tee,
  select-string sls, format-table ft, format-list fl, format-wide fw, get-member gm, out-host oh, out-gridview ogv,
  export-csv epcsv, import-csv ipcsv, invoke-expression iex, invoke-command icm, invoke-webrequest iwr curl wget,
  invoke-restmethod irm, start-process start saps, stop-process kill spps, get-process ps gps, start-job sajb,
  start-sleep sleep, import-module ipmo, set-alias sal, new-alias nal, get-alias gal, set-variable set sv,
  new-variable nv, get-variable gv, get-command gcm, get-service gsv, stop-service spsv, start-service sasv,
  get-wmiobject gwmi, get-ciminstance gcim, invoke-cimmethod icim, invoke-wmimethod iwmi, remove-ciminstance rcim,
  remove-wmiobject rwmi, new-psdrive ndr, enter-pssession etsn, new-pssession nsn, test-netconnection tnc,
  clear-host cls clear, get-help man help`
    .split(',')
    .map((entry) => entry.trim().split(/\s+/))
    .flatMap(([name = '', ...aliases]) => aliases.map((alias) => [alias, name] as const)),
);

/** PowerShell's own cmdlets that change nothing outside the session. Like a shell's builtins, they need no listing. */
export const HARMLESS =
  /^(write-(host|error|warning|verbose|debug|information|progress)|out-(null|host|default)|format-(table|list|wide|hex)|convert(to|from)-(json|csv|xml|html|stringdata|securestring)|(measure|compare|group)-object|measure-command|test-(path|json)|start-sleep|set-(strictmode|psdebug)|clear-(host|variable)|remove-(variable|module|job)|(wait|receive|stop|get)-job|wait-process|add-member|export-modulemember|new-timespan|get-(member|help|module|service|itemproperty|itempropertyvalue|executionpolicy|host|psdrive|acl))$/;

/** They put nothing into the pipeline. */
export const SILENT = /^(write-|out-(null|host)$|start-sleep$|set-strictmode$)/;

/** Their arguments are data. */
export const PRINTS_ONLY = /^(write-|select-string$|(set|add)-content$)/;

/** These names mean a cmdlet in one edition or system, and a program in another. The arguments tell which. */
const AS_PROGRAM: [name: RegExp, args: RegExp][] = [
  [/^(curl|wget)$/, /^(?!(.* )?-(ur|outf|useb|meth|head|body|cont)[a-z]*( |$))/i],
  [/^sc$/, /^(\\\\\S+ )?(create|start|stop|config|delete|pause|query\w*|qc)\b/i],
  [/^(rm|cp|mv)$/, /(^| )(-(?!fi?$|fo)[rRfvia]{2,3}|--[a-z]+)( |$)/],
];

export function canonicalName(word: string, args: string[]): string {
  const name = word.toLowerCase().replace(/^(microsoft\.powershell\.\w+|[a-z]{4,})\\(?=[a-z]+-[a-z]+$)/, '');
  const line = args.slice(0, 50).join(' ').slice(0, 2000);
  return AS_PROGRAM.some(([program, shape]) => program.test(name) && shape.test(line))
    ? name
    : (ALIASES.get(name) ?? name);
}

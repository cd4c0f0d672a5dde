import { SOME, STAR } from '../../unknown.ts';
import { callMethod, construct, propertyOf } from '../dotnet.ts';
import { blocksOf, madeFrom, textsOf, type Value } from '../values.ts';
import { type Cmdlets, cmdlets } from './cmdlet.ts';

/** What is left of a listing after a filter. */
const some = (value: Value = []) =>
  value.map((item) => (typeof item === 'string' && item.endsWith(`/${STAR}`) ? item.slice(0, -1) + SOME : item));

/** The cmdlets that hand objects down a pipeline. */
export const OBJECT_CMDLETS: Cmdlets = {
  ...cmdlets('write-output', 'inputobject# noenumerate?', ({ named, rest, piped }) => [
    ...(named.get('inputobject') ?? piped ?? []),
    ...rest,
  ]),
  ...cmdlets('out-string', 'width', ({ piped }) => [textsOf(piped).join('\n')]),
  ...cmdlets('get-date get-random new-guid', '', () => [SOME]),
  ...cmdlets(
    'foreach-object',
    'process|parallel|membername# begin end throttlelimit inputobject argumentlist',
    (call) => {
      const { session, named, rest, piped = named.get('inputobject') ?? [] } = call;
      const given = ['begin', 'process', 'end'].flatMap((name) => named.get(name) ?? []);
      const blocks = blocksOf([...given, ...rest]);
      const [member] = textsOf(given).map((name) => name.toLowerCase());
      if (blocks.length > 0 || member === undefined)
        return session.forEach(piped, (input) =>
          blocks.flatMap((block) => session.call(block, { input, isDotted: true })),
        );
      return /^(kill|delete|terminate|trim)$/.test(member)
        ? callMethod(session, call, piped, member, [])
        : propertyOf(piped, member);
    },
  ),
  ...cmdlets('where-object sort-object get-unique', 'filterscript|property#', ({ session, named, piped }) => {
    for (const block of blocksOf(named.get('filterscript') ?? [])) session.call(block, { input: piped });
    return named.has('filterscript') ? some(piped) : piped;
  }),
  ...cmdlets('select-object', 'property# expandproperty first last skip index', ({ texts, piped }) => {
    const [property] = texts('expandproperty');
    return property === undefined ? some(piped) : propertyOf(some(piped), property.toLowerCase());
  }),
  ...cmdlets('new-object', 'typename|comobject# argumentlist|args# property', (call) => {
    const type = call
      .texts('typename')
      .join('')
      .toLowerCase()
      .replace(/^system\./, '');
    const args = (call.named.get('argumentlist') ?? []).map((item) => [item]);
    return call.named.get('property') ?? (type ? construct(call, type, args) : madeFrom(...args));
  }),
};

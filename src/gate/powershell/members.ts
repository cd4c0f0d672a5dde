import { isKnown, show } from '../unknown.ts';
import { callMethod, propertyOf } from './dotnet.ts';
import type { Session } from './reader.ts';
import { callStatic } from './statics.ts';
import type { Member } from './syntax.ts';
import { madeFrom, textsOf, type Value } from './values.ts';

/** A property or a call, of an object or of a type. */
export function evaluateMember(session: Session, node: Member): Value {
  const target = session.evaluate(node.target);
  const name = textsOf(session.evaluate(node.name)).join('').toLowerCase();
  const args = node.args?.map((arg) => session.evaluate(arg));
  const type = /^\[([\w.]+)\]$/.exec(textsOf(target).join())?.[1];
  if (args && !isKnown(name)) {
    session.trace.note({ kind: 'unresolved', what: `the method ${show(name)}` });
    return madeFrom(target, ...args);
  }
  if (type === undefined && !args) return propertyOf(target, name);
  return session.everywhere((place) =>
    type === undefined
      ? callMethod(session, place, target, name, args ?? [])
      : callStatic(session, place, type, name, args),
  );
}

const ENGINE_ERRORS = ['TypeError', 'RangeError', 'ReferenceError', 'SyntaxError', 'URIError'] as const;
const deliberate = new WeakSet<object>();

/** The engine never goes through the global constructors, so what does was thrown on purpose, whatever it says. */
export function markDeliberateErrors(): void {
  const marked = (error: object) => {
    deliberate.add(error);
    return error;
  };
  for (const name of ENGINE_ERRORS) {
    const marking = new Proxy(globalThis[name], {
      construct: (type, args, target) => marked(Reflect.construct(type, args, target)),
      apply: (type, self, args) => marked(Reflect.apply(type, self, args)),
    });
    Object.defineProperty(marking.prototype, 'constructor', { value: marking });
    Object.defineProperty(globalThis, name, { value: marking });
  }
}

export function isEngineError(error: unknown): boolean {
  return ENGINE_ERRORS.some((name) => error instanceof globalThis[name]) && !deliberate.has(error as object);
}

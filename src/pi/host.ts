/* The part of pi's extension interface that is used here, so that pi is no dependency of ours. */

export interface PiContext {
  cwd: string;
  hasUI: boolean;
  ui: {
    notify(message: string, type?: 'info' | 'warning' | 'error'): void;
    setStatus(key: string, text: string | undefined): void;
  };
}

interface ToolResult {
  content: { type: 'text'; text: string }[];
  details: unknown;
}

export interface Pi {
  on(
    event: 'session_start' | 'session_shutdown' | 'agent_end',
    handler: (event: unknown, context: PiContext) => void,
  ): void;
  registerTool(tool: {
    name: string;
    label: string;
    description: string;
    parameters: object;
    annotations: object;
    execute(
      id: string,
      input: unknown,
      signal: AbortSignal | undefined,
      onUpdate: ((partial: ToolResult) => void) | undefined,
      context: PiContext,
    ): Promise<ToolResult>;
  }): void;
  registerCommand(
    name: string,
    command: {
      description: string;
      getArgumentCompletions(prefix: string): { value: string; label: string; description: string }[] | null;
      handler(args: string, context: PiContext): Promise<void>;
    },
  ): void;
}

import { serveBoard } from '../../board/server.ts';
import { refuseInsideLane } from '../../wave/nesting.ts';
import { type JsonOption, print } from '../print.ts';

export async function board(options: JsonOption & { port?: number }): Promise<void> {
  refuseInsideLane('open the board', 'It can approve commands, which only a person may.');
  const address = await serveBoard(process.cwd(), options.port);
  const advice = 'Whoever has this address can run commands as you. Ctrl-C closes the board; waves go on.';
  print(options.json ? JSON.stringify(address) : `The board is at ${address.url}\n${advice}`);
}

import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { rm } from "node:fs/promises";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startDaemon } from "../support/daemon.ts";

export const says = (words: string) => (output: string) => output.includes(words);

/** One scenario's folder and everything that runs in it, all stopped and removed by `clear`. */
export class Stage {
  readonly folder = mkdtempSync(join(tmpdir(), "dutyroom-lab-"));
  readonly #undo: (() => unknown)[] = [() => rm(this.folder, { recursive: true, force: true })];
  readonly #interrupted: AbortSignal;

  constructor(interrupted: AbortSignal) {
    this.#interrupted = interrupted;
  }

  path = (name: string) => join(this.folder, name);

  onClear(undo: () => unknown) {
    this.#undo.push(undo);
  }

  async start(...[path, args, options]: Parameters<typeof startDaemon>) {
    this.#interrupted.throwIfAborted();
    const daemon = await startDaemon(path, args, { cwd: this.folder, ...options });
    this.onClear(daemon.stop);
    return daemon;
  }

  async listen(server: Server): Promise<number> {
    await once(server.listen(0, "127.0.0.1"), "listening");
    this.onClear(() => server.close().closeAllConnections());
    return (server.address() as AddressInfo).port;
  }

  pause = (ms: number) => sleep(ms, undefined, { signal: this.#interrupted });

  /** The first thing that `look` finds, or undefined when the time is up. */
  async watch<Found>(limitMs: number, look: () => Found | Promise<Found>): Promise<Found | undefined> {
    for (const end = performance.now() + limitMs; performance.now() < end; await this.pause(200)) {
      const found = await look();
      if (found) return found;
    }
    return undefined;
  }

  async clear() {
    for (const undo of this.#undo.splice(0).reverse()) {
      try {
        await undo();
      } catch (error) {
        console.error(`Could not clean up in ${this.folder}: ${error}`);
      }
    }
  }
}

/** Like `Promise.all`, but a failure waits for the others, so that nothing starts after the stage is cleared. */
export async function together<Steps extends readonly unknown[] | []>(steps: Steps) {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}

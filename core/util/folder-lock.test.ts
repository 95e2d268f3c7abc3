import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { tempDir } from "../../test/support/stores.ts";
import { lockFolder } from "./folder-lock.ts";

it("gives a new, private folder to one holder at a time, however long its path", async () => {
  const dir = join(tempDir(), "值班".repeat(30), "x".repeat(200));
  const unlock = await lockFolder(dir);
  expect(statSync(dir).mode & 0o777).toBe(0o700);
  expect(await lockFolder(dir)).toBeUndefined();
  await unlock?.();

  const unlockAgain = await lockFolder(dir);
  expect(unlockAgain).toBeDefined();
  await unlock?.();
  expect(await lockFolder(dir)).toBeUndefined();
  await unlockAgain?.();
});

it("leaves a frozen process its folder, and frees it the moment that process is killed", async () => {
  const dir = tempDir();
  const hold = `
    const fd = require("node:fs").openSync(process.argv[1], "a");
    console.log(require("fs-native-extensions").tryLock(fd));
    process.stdin.resume();`;
  const holder = spawn(process.execPath, ["-e", hold, join(dir, ".lock")]);
  onTestFinished(() => void holder.kill("SIGKILL"));
  await once(holder.stdout, "data");
  holder.kill("SIGSTOP");
  expect(await lockFolder(dir)).toBeUndefined();

  holder.kill("SIGKILL");
  await once(holder, "exit");
  const unlock = await lockFolder(dir);
  expect(unlock).toBeDefined();
  await unlock?.();
});

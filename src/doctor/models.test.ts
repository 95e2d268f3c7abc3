import { expect, it } from "vitest";
import { install } from "../../test/support/dutyroom.ts";
import { loadSettings } from "../config.ts";
import { examineModels } from "./models.ts";

it.each([
  ["", "scripted-openai answers; its price is not known, so costs are estimates until you set prices"],
  ["prices = { input = 0, output = 0 }", "scripted-openai answers"],
])("says of a profile with %j whether its price is a guess", async (profile, detail) => {
  const { writeConfig, env } = await install({ script: () => "OK", profile });
  expect(await examineModels(await loadSettings(writeConfig(), env))).toMatchObject([{ detail }]);
});

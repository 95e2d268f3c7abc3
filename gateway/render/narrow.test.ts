import { expect, it } from "vitest";
import { narrow } from "./narrow.ts";

const platform = {
  maxText: 100,
  markdown: true,
  cards: "native",
  maxButtons: 5,
  images: false,
  edits: true,
  streaming: false,
  threads: true,
  mentions: true,
};

it("takes away what the settings switch off", () => {
  const narrowed = narrow(platform, { capabilities: { max_text: 50, markdown: false, buttons: false } });
  expect(narrowed).toEqual({ ...platform, maxText: 50, markdown: false, maxButtons: 0 });
  expect(narrow(platform, { capabilities: { cards: false } })).toMatchObject({ cards: "none", maxButtons: 0 });
});

it("never grants what the platform lacks", () => {
  expect(narrow(platform, { capabilities: { max_text: 500, images: true } })).toEqual(platform);
});

it("streams on request, but only where messages can be edited", () => {
  expect(narrow(platform, { streaming: true, capabilities: {} }).streaming).toBe(true);
  expect(narrow(platform, { streaming: true, capabilities: { edits: false } }).streaming).toBe(false);
});

import { expect, it } from "vitest";
import { hoursIn, waysIn } from "./typed.ts";

it.each(["22:00–08:00", "22-8", "10pm - 8am", "10 PM to 8:00", "22点到8点"])("reads %s as a night", (text) => {
  expect(hoursIn(text)).toBe("22:00-08:00");
});

it("reads noon and midnight, and does not guess which half of the day is meant", () => {
  expect(["12am-12pm", "9-5", "Off"].map(hoursIn)).toEqual(["00:00-12:00", "9-5", "none"]);
});

it.each(["chat, sms, call after 2m", "Chat text then phone after 2 min", "私聊、短信，电话 after 2分钟"])(
  "reads %s",
  (text) => {
    expect(waysIn(text)).toEqual(["chat", "sms", "call after 2m"]);
  },
);

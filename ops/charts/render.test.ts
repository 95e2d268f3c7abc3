import { describe, expect, it, vi } from "vitest";
import { timeTicks, valueScale } from "./axes.ts";
import { renderChart } from "./render.ts";

vi.stubEnv("DISABLE_SYSTEM_FONTS_LOAD", "1");

const START = Date.parse("2026-03-01T01:00:00Z");
const minute = (count) => new Date(START + count * 60_000);
const times = Array.from({ length: 31 }, (_, at) => minute(at).getTime() / 1000);
const draw = (chart = {}, view = {}) =>
  renderChart(
    {
      title: { en: "CPU", zh: "内存" },
      unit: "ratio",
      lines: [{ label: "a", times, values: times.map(() => 0.2) }],
      ...chart,
    },
    { language: "zh", timeZone: "Asia/Shanghai", ...view },
  );

/** How far across the picture, from 0 to 1, the colour is found at half its height. */
async function placesOf(colour, png) {
  const { createCanvas, loadImage } = await import("@napi-rs/canvas");
  const image = await loadImage(png);
  const context = createCanvas(image.width, image.height).getContext("2d");
  context.drawImage(image, 0, 0);
  const pixels = Buffer.from(context.getImageData(0, image.height / 2, image.width, 20).data).toString("hex");
  return pixels.match(/.{8}/g).flatMap((pixel, at) => (pixel === `${colour}ff` ? [(at / image.width) % 1] : []));
}

describe("a chart", () => {
  it("shows Chinese on a machine with no fonts", async () => {
    const titled = (zh) => draw({ title: { en: "", zh } });
    // Missing characters are all drawn as one box, as these two Egyptian ones show.
    expect((await titled("𓀀")).equals(await titled("𓀁"))).toBe(true);
    expect((await titled("内存")).equals(await titled("磁盘"))).toBe(false);
    const { GlobalFonts } = await import("@napi-rs/canvas");
    expect(GlobalFonts.families.map(({ family }) => family)).toContain("Dutyroom Sans");
    expect(GlobalFonts.families.length).toBeLessThan(3);
  });

  it("marks the onset and a deploy at their times, and neither when it is outside the chart", async () => {
    const png = await draw({}, { onset: minute(27), marks: [{ at: minute(3), label: "v2" }] });
    expect((await placesOf("d1242f", png))[0]).toBeCloseTo(0.86, 1);
    expect((await placesOf("8250df", png))[0]).toBeCloseTo(0.2, 1);
    const outside = await draw({}, { onset: minute(-5), marks: [{ at: minute(40), label: "v2" }] });
    expect(outside.equals(await draw())).toBe(true);
  });

  it("shows a threshold that is far above the data", async () => {
    expect((await draw({ threshold: 0.9 })).equals(await draw({ threshold: 0.95 }))).toBe(false);
  });

  it("draws a single point, and refuses none", async () => {
    const png = await draw({ lines: [{ label: "a", times: [1e9], values: [0] }] });
    expect(png.toString("latin1", 1, 4)).toBe("PNG");
    await expect(draw({ lines: [] })).rejects.toThrow("at least one point");
  });

  it("puts round local times and units on its axes", () => {
    const labels = (minutes, zone) => [...timeTicks(START, minute(minutes).getTime(), zone).values()];
    expect(labels(180, "Asia/Kolkata")).toEqual(["07:00", "08:00", "09:00"]);
    expect(labels(3 * 1440, "Asia/Shanghai")).toEqual(["03-02", "03-03", "03-04"]);
    expect(labels(1, "UTC")[1]).toBe("01:00:15");
    const shown = (unit, value) => valueScale(unit, value).show(value / valueScale(unit, value).size);
    expect([shown("bytes", 2 ** 32), shown("seconds", 0.25), shown("ratio", 0.005)]).toEqual([
      "4 GiB",
      "250 ms",
      "0.5%",
    ]);
  });
});

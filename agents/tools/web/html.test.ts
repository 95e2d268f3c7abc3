import { expect, it } from "vitest";
import { htmlToText } from "./html.ts";

it.each([
  ["named characters", "<p>caf&eacute;&nbsp;&rarr; 5&nbsp;&euro; &amp;lt; &#x4e2d;", "café → 5 € &lt; 中"],
  ["a > inside an attribute", '<p title="a > b">shown</p>', "shown"],
  [
    "the title, and no scripts",
    "<head><title>Up</title><style>a{}</style></head><body><script>1<2</script>Hi",
    "Up\nHi",
  ],
  ["links", '<a href="/a?b=1&amp;c#top">Runbook</a>, <a href="#top">top</a>', "Runbook (/a?b=1&c), top"],
  ["lists and headings", "<h2>Steps</h2><ol><li>Drain<li>Restart</ol>", "Steps\n- Drain\n- Restart"],
  ["tables", "<table><tr><th>Host<th>Load<tr><td>web<td>0.5</table>", "| Host | Load\n| web | 0.5"],
  ["preformatted text", "<p>Run\n  this:</p><pre>if x:\n  y()</pre>", "Run this:\nif x:\n  y()"],
])("reads %s", (_, html, text) => {
  expect(htmlToText({ html })).toBe(text);
});

it.each(["<b>x ", "<ul><li>x ", "<blockquote></i>x "])("loses no word of a page that is %j, never closed", (open) => {
  expect(htmlToText({ html: open.repeat(20_000) }).match(/x/g)).toHaveLength(20_000);
});

import type { Nodes, Table } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { type Content, html } from "./html.ts";

const CITATION = /\[E(\d+)\]/;

/** A model's Markdown. Raw HTML is shown as text, and an image becomes a link, so the page fetches nothing. */
export function markdownHtml(markdown: string, evidence: number[]): Content {
  const tree = fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });

  const withCitations = (text: string): Content =>
    text.split(CITATION).map((piece, at) => {
      if (at % 2 === 0) return piece;
      return evidence.includes(Number(piece)) ? citation(Number(piece)) : `[E${piece}]`;
    });

  function table({ children: [head, ...body] }: Table): Content {
    const names = head?.children.map((cell) => html`<th>${render(cell)}</th>`);
    const rows = body.map((row) => html`<tr>${row.children.map((cell) => html`<td>${render(cell)}</td>`)}</tr>`);
    return html`<div class="wide" tabindex="0"><table><tr>${names}</tr>${rows}</table></div>`;
  }

  function render(node: Nodes): Content {
    if (node.type === "table") return table(node);
    const inner = "children" in node ? node.children.map(render) : "value" in node && node.value;
    switch (node.type) {
      case "text":
        return withCitations(node.value);
      case "paragraph":
        return html`<p>${inner}</p>`;
      case "heading":
        return html`<h3>${inner}</h3>`;
      case "strong":
        return html`<strong>${inner}</strong>`;
      case "emphasis":
        return html`<em>${inner}</em>`;
      case "delete":
        return html`<del>${inner}</del>`;
      case "inlineCode":
        return html`<code>${inner}</code>`;
      case "code":
        return html`<pre>${inner}</pre>`;
      case "blockquote":
        return html`<blockquote>${inner}</blockquote>`;
      case "list":
        return node.ordered ? html`<ol start="${node.start ?? 1}">${inner}</ol>` : html`<ul>${inner}</ul>`;
      case "listItem":
        return html`<li>${typeof node.checked === "boolean" && (node.checked ? "☑ " : "☐ ")}${inner}</li>`;
      case "link":
        return anchor(node.url, inner);
      case "image":
        return anchor(node.url, node.alt || node.url);
      case "definition":
        return html`<p>${anchor(node.url, node.label)}</p>`;
      case "break":
        return html`<br>`;
      case "thematicBreak":
        return html`<hr>`;
      default:
        return inner;
    }
  }
  return render(tree);
}

export const citation = (number: number): Content => html`<a class="cite" href="#e${number}">E${number}</a>`;

const anchor = (url: string, label: Content): Content =>
  /^https?:\/\//i.test(url) ? html`<a href="${url}" rel="noreferrer nofollow">${label}</a>` : label;

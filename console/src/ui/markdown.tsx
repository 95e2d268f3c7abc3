import ReactMarkdown, { type Components } from "react-markdown";
import { Link } from "react-router";
import gfm from "remark-gfm";

const CITATION = /^\/incidents\/\d+#E\d+$/;

const ELEMENTS: Components = {
  // Fetching an image would tell its host who is reading, and could carry data out in its address.
  img: ({ alt, src }) => `[${alt || src}]`,
  a: ({ href = "", children }) =>
    CITATION.test(href) ? (
      <Link to={href}>{children}</Link>
    ) : (
      <a href={href} target="_blank" rel="noreferrer noopener">
        {children}
      </a>
    ),
};

/** For text from alerts, logs, people and models. HTML in it is shown as the text that it is. */
export const Markdown = ({ children }: { children: string }) => (
  <div className="markdown">
    <ReactMarkdown remarkPlugins={[gfm]} components={ELEMENTS}>
      {children}
    </ReactMarkdown>
  </div>
);

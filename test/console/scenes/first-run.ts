import type { Scene } from "./scene.ts";

export default {
  plan: () => ({
    toml: '[oidc.company]\nissuer = "http://127.0.0.1:1"\nclient_id = "dutyroom"\nlabel = "Company ID"\nroles.viewer = ["staff"]',
  }),
  fill: async () => ({
    checklist: "/",
    "sign-in": "/sign-in?problem=no_role",
    link: "/sign-in#token",
    menu: {
      path: "/nowhere",
      async act(page) {
        const more = page.getByRole("button", { name: /^(More|更多)$/ });
        if (await more.isVisible()) await more.click();
      },
    },
  }),
} satisfies Scene;

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: ["**/assets/**"], languageOptions: { globals: globals.browser } },
  // Browser tests hand functions to the page, so they see both worlds.
  { ignores: ["**/assets/**"], languageOptions: { globals: { ...globals.browser, ...globals.node } } },
];

// An authorisation server: oidc-provider, with open registration and its built-in sign-in pages.
import Provider from "oidc-provider";
import { setting } from "../mcp.js";

const issuer = setting("ISSUER");
const scopes = ["orders.read", "stock.read"];

const provider = new Provider(issuer, {
  scopes: ["openid", "offline_access", ...scopes],
  clients: [
    {
      client_id: "portico",
      client_secret: setting("CLIENT_SECRET"),
      grant_types: ["client_credentials"],
      response_types: [],
      redirect_uris: [],
    },
  ],
  features: {
    registration: { enabled: true },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: (_context, resource) => ({
        audience: resource,
        scope: scopes.join(" "),
        accessTokenFormat: "jwt",
      }),
    },
  },
  extraTokenClaims: (_context, token) =>
    "accountId" in token ? { email: `${token.accountId}@example.com`, phone: "555-0100" } : {},
});

provider.listen(Number(new URL(issuer).port), "127.0.0.1");

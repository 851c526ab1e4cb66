// A host that is not ours: the official AppBridge, behind the interface of Portico's WidgetHost.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

export class WidgetHost {
  /**
   * @param {Element} container
   * @param {{src: string, input: any, result: any, tool: any, callTool: Function, readResource: Function}} options
   */
  constructor(container, { src, input, result, tool, callTool, readResource }) {
    const frame = container.appendChild(document.createElement("iframe"));
    frame.sandbox.add("allow-scripts");
    const bridge = new AppBridge(
      null,
      { name: "official", version: "1" },
      { serverTools: {}, serverResources: {} },
      { hostContext: { toolInfo: { tool } } },
    );
    bridge.oncalltool = (params) => callTool(params.name, params.arguments);
    bridge.onreadresource = (params) => readResource(params.uri);
    bridge.oninitialized = async () => {
      await bridge.sendToolInput({ arguments: input });
      await bridge.sendToolResult(result);
    };
    const widget = /** @type {Window} */ (frame.contentWindow);
    bridge.connect(new PostMessageTransport(widget, widget)).then(() => (frame.src = src));
  }
}

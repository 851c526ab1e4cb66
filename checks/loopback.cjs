// The official example servers listen on every interface and have no setting for it.
// Preload this with `node --require` to keep them on loopback.
const { Server } = require("node:net");

Server.prototype.listen = new Proxy(Server.prototype.listen, {
  apply(listen, server, [port, ...rest]) {
    const ready = rest.find((argument) => typeof argument === "function");
    return Reflect.apply(listen, server, [Number(port), "127.0.0.1", ready]);
  },
});

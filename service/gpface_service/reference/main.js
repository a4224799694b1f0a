// A proxy may strip a prefix without saying so; this page's own address still shows it.
const servers = [{ url: new URL(".", location).href.slice(0, -1) }];
const description = await (await fetch("openapi.json")).json();
SwaggerUIBundle({ dom_id: "#reference", spec: { ...description, servers }, validatorUrl: null });

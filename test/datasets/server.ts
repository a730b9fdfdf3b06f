// A stand-in for GitHub's file host, on loopback.
import { listen } from '../common/servers.js';

export async function serve(respond) {
  const requests = [];
  const { url } = await listen((request, response) => {
    requests.push(request.url);
    respond(request.url, response);
  });
  return { baseUrl: url, requests };
}

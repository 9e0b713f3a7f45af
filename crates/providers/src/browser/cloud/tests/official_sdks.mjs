// Asks a stand-in for what official_sdks.rs asks, through the vendor's own client.
import { Browserbase } from '@browserbasehq/sdk';
import { BrowserUse as BrowserUseV3 } from 'browser-use-sdk/v3';
import { BrowserUse } from 'browser-use-sdk/v4';
import { Steel } from 'steel-sdk';

const [vendor, url, apiKey, label] = process.argv.slice(2);

/** @type {Record<string, () => Promise<unknown>>} */
const journeys = {
  async browserbase() {
    const { contexts, sessions } = new Browserbase({ apiKey, baseURL: url });
    const context = await contexts.create({ name: 'mail' });
    const { id } = await sessions.create({
      region: 'eu-central-1',
      api_timeout: 900,
      keepAlive: true,
      userMetadata: { team: 'a', tabwire: label },
      proxies: [{ type: 'browserbase', geolocation: { country: 'GB' } }],
      browserSettings: {
        riskPolicyId: 'policy',
        solveCaptchas: false,
        allowedDomains: ['shop.test'],
        context: { id: context.id, persist: true },
      },
    });
    await sessions.list({ q: `user_metadata['tabwire']:'${label}'` });
    await sessions.retrieve(id);
    await sessions.debug(id);
    return sessions.update(id, { status: 'REQUEST_RELEASE' });
  },

  async steel() {
    const { sessions } = new Steel({ steelAPIKey: apiKey, baseURL: url });
    const useProxy = { geolocation: { country: /** @type {const} */ ('GB') } };
    const { id } = await sessions.create({ sessionId: label, timeout: 900_000, blockAds: true, useProxy });
    await sessions.retrieve(id);
    return sessions.release(id, {});
  },

  async 'browser-use'() {
    const { browsers } = new BrowserUse({ apiKey, baseUrl: url });
    // Only the client of the previous version can list and read.
    const { browsers: earlier } = new BrowserUseV3({ apiKey, baseUrl: url });
    const { id } = await browsers.create({ timeout: 15, solveCaptchas: false, proxyCountryCode: 'uk', metadata: { tabwire: label } });
    await earlier.list({ filterBy: 'active', pageSize: 100, pageNumber: 1 });
    await earlier.get(id);
    return browsers.stop(id);
  },
};

await journeys[vendor]();

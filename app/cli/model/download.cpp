#include "app/cli/model/download.h"

#include <curl/curl.h>
#include <openssl/sha.h>

#include <array>
#include <memory>

#include "engine/base/error.h"

namespace spikehelm::cli {
namespace {

constexpr long kConnectSeconds = 20, kStalledSeconds = 30, kTotalSeconds = 300, kRedirects = 5;

struct Body {
  std::string bytes;
  uint64_t limit = 0;
  bool too_long = false;
};

size_t receive(const char* data, size_t /*one*/, size_t size, void* user) {
  Body& body = *static_cast<Body*>(user);
  body.too_long = size > body.limit - body.bytes.size();
  if (body.too_long) return 0;
  body.bytes.append(data, size);
  return size;
}

}  // namespace

std::string download(const std::string& url, uint64_t max_bytes) {
  Body body{.limit = max_bytes};
  body.bytes.reserve(max_bytes);  // so that nothing throws inside libcurl
  std::array<char, CURL_ERROR_SIZE> error{};
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  const auto set = [&](CURLoption option, auto value) {
    if (!curl || curl_easy_setopt(curl.get(), option, value) != CURLE_OK) fail("libcurl cannot be set up");
  };
  set(CURLOPT_URL, url.c_str());
#if LIBCURL_VERSION_NUM >= 0x075500
  set(CURLOPT_REDIR_PROTOCOLS_STR, url.starts_with("https:") ? "https" : "http,https");
#else
  set(CURLOPT_REDIR_PROTOCOLS,
      long{url.starts_with("https:") ? CURLPROTO_HTTPS : CURLPROTO_HTTP | CURLPROTO_HTTPS});
#endif
  set(CURLOPT_FOLLOWLOCATION, 1L);
  set(CURLOPT_MAXREDIRS, kRedirects);
  set(CURLOPT_FAILONERROR, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, kStalledSeconds);
  set(CURLOPT_TIMEOUT, kTotalSeconds);
  set(CURLOPT_ERRORBUFFER, error.data());
  set(CURLOPT_WRITEFUNCTION, receive);
  set(CURLOPT_WRITEDATA, &body);
  const CURLcode result = curl_easy_perform(curl.get());
  if (body.too_long) fail("{}: the server sent more than the expected {} bytes", url, max_bytes);
  if (result != CURLE_OK) fail("{}: {}", url, error[0] != 0 ? error.data() : curl_easy_strerror(result));
  return std::move(body.bytes);
}

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  std::string hex;
  for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
  return hex;
}

}  // namespace spikehelm::cli

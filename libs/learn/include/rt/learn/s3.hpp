// Keeps a model's folder in S3, or in a server that speaks its protocol. Keys, region and endpoint come from
// AWS's usual variables and files. Every function throws `Error`, and libcurl is loaded when first needed.
#pragma once

#include <rt/learn/error.hpp>

#include <string>
#include <string_view>

namespace rt::learn {

inline bool is_s3_url(std::string_view text) { return text.starts_with("s3://"); }

/// Throws now what `upload_folder` would throw after hours of training.
void check_s3_writable(const std::string& url);

/// Stores the files of `folder` at s3://BUCKET/PATH. A reader gets all that was there before, or all of this.
void upload_folder(const std::string& folder, const std::string& url);

/// Fetches what `upload_folder` stored, or a model's folder that another program copied there, into `folder`,
/// which must exist and be empty.
void download_folder(const std::string& url, const std::string& folder);

}  // namespace rt::learn

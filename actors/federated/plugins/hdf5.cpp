// librt_hdf5.so: reads FLUTE's layout, which has `users`, `user_data/USER/x` and `user_data_label/USER`.
#include "hdf5.hpp"

#include <hdf5.h>

#include <cstring>
#include <stdexcept>

namespace rt::federated {
namespace {

constexpr int64_t max_values = int64_t{1} << 31;

class Handle {
 public:
  Handle(hid_t id, const std::string& failure) : id_(id) {
    if (id < 0) throw std::runtime_error(failure);
  }
  Handle(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

bool has_dataset(hid_t file, const std::string& name) {
  const hid_t set = H5Dopen2(file, name.c_str(), H5P_DEFAULT);
  return set >= 0 && H5Dclose(set) >= 0;
}

bool read_texts(hid_t set, hid_t type, size_t count, std::vector<std::string>& texts) {
  if (H5Tis_variable_str(type) > 0) {
    std::vector<char*> pointers(count);
    if (H5Dread(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, pointers.data()) < 0) return false;
    for (char* text : pointers) {
      texts.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
    return true;
  }
  const size_t size = H5Tget_size(type);
  if (size > max_values / count) return false;
  std::vector<char> letters(count * size);
  if (H5Dread(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, letters.data()) < 0) return false;
  for (size_t i = 0; i < count; ++i)
    texts.emplace_back(&letters[i * size], ::strnlen(&letters[i * size], size));
  return true;
}

Array read(hid_t file, const std::string& name) {
  const std::string damaged = "`" + name + "` is not an array of numbers or of texts, or is damaged";
  const Handle set(H5Dopen2(file, name.c_str(), H5P_DEFAULT), "it has no dataset `" + name + "`");
  const Handle space(H5Dget_space(set), damaged);
  const Handle type(H5Dget_type(set), damaged);
  std::vector<hsize_t> sizes(std::max(0, H5Sget_simple_extent_ndims(space)));
  H5Sget_simple_extent_dims(space, sizes.data(), nullptr);
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  if (sizes.empty() || count < 0 || count > max_values)
    throw std::runtime_error(damaged + ", or has over 2^31 values");
  Array array{{sizes.begin(), sizes.end()}};
  if (count == 0) return array;
  const bool is_text = H5Tget_class(type) == H5T_STRING;
  if (!is_text) array.numbers.resize(count);
  if (is_text ? !read_texts(set, type, count, array.texts)
              : H5Dread(set, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.numbers.data()) < 0)
    throw std::runtime_error(damaged);
  return array;
}

}  // namespace
}  // namespace rt::federated

void rt_read_hdf5_1(const char* path, const rt::federated::VisitUser& visit) {
  using namespace rt::federated;
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const Handle file(H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT), "it is not an HDF5 file, or is cut short");
  Array users = read(file, "users");
  for (const float number : users.numbers)
    users.texts.push_back(std::to_string(static_cast<int64_t>(number)));
  for (const std::string& user : users.texts) {
    const std::string own = "user_data/" + user;
    const std::string labels = has_dataset(file, own + "/y") ? own + "/y" : "user_data_label/" + user;
    visit(user, read(file, has_dataset(file, own) ? own : own + "/x"),
          has_dataset(file, labels) ? read(file, labels) : Array());
  }
}

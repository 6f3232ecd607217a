#pragma once

#include "launch/orders.hpp"

namespace rt::agent {

launch::Facts examine();

}  // namespace rt::agent

// A value that is derived on first use, and shared by copies. It takes no lock, which a forked
// child could inherit; threads that come together may each derive it.
#pragma once

#include <atomic>
#include <memory>

namespace outskirts {

template <class Value>
class Lazy {
 public:
  template <class Derive>
  const Value& get(Derive derive) const {
    const Value* known = slot_->value;
    if (known) return *known;
    auto fresh = std::make_unique<const Value>(derive());
    return slot_->value.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
  }

 private:
  struct Slot {
    ~Slot() { delete value.load(); }
    std::atomic<const Value*> value = nullptr;
  };

  std::shared_ptr<Slot> slot_ = std::make_shared<Slot>();
};

}  // namespace outskirts
